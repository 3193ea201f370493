# The timed C++ calls, which the Python driver loads. Peers are built for this very CPU.
find_path(CGAL_INCLUDE_DIR CGAL/box_intersection_d.h REQUIRED)
find_package(Bullet REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(abut_bench MODULE ${sources})
target_include_directories(abut_bench SYSTEM PRIVATE ${CGAL_INCLUDE_DIR} ${BULLET_INCLUDE_DIRS})
target_compile_options(abut_bench PRIVATE -march=native)
target_link_libraries(abut_bench PRIVATE abut::abut ${BULLET_LIBRARIES})
target_link_options(abut_bench PRIVATE LINKER:--exclude-libs,ALL)
