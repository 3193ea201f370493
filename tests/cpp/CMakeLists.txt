find_package(GTest CONFIG REQUIRED)

file(GLOB tests CONFIGURE_DEPENDS *.cpp)
add_executable(abut_tests ${tests})
target_include_directories(abut_tests PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(abut_tests PRIVATE abut::abut GTest::gmock_main)
target_compile_options(abut_tests PRIVATE -O1)
add_test(NAME cpp COMMAND abut_tests --gtest_brief=1)

find_program(NVCC nvcc PATHS /usr/local/cuda/bin)
if(NVCC)
  add_test(NAME formulas_compile_for_cuda
           COMMAND ${NVCC} -std=c++20 --fmad=false --expt-relaxed-constexpr -Werror all-warnings
                   -I${PROJECT_SOURCE_DIR}/include -I${PROJECT_SOURCE_DIR}/src
                   -c ${CMAKE_CURRENT_SOURCE_DIR}/formulas.cu -o formulas.o)
endif()
