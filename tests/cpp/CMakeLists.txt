find_package(GTest CONFIG REQUIRED)

file(GLOB tests CONFIGURE_DEPENDS *.cpp)
add_executable(abut_tests ${tests})
target_include_directories(abut_tests PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(abut_tests PRIVATE abut::abut GTest::gmock_main)
target_compile_options(abut_tests PRIVATE -O1)
add_test(NAME cpp COMMAND abut_tests --gtest_brief=1)
