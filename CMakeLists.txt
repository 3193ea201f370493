cmake_minimum_required(VERSION 4.4)
project(abut VERSION 0.1.0 LANGUAGES CXX)

option(ABUT_PYTHON "Build the Python extension" OFF)
option(ABUT_CUDA "Build abut::cuda, if nvcc is found" ON)
option(ABUT_TESTS "Build the C++ tests" OFF)
option(ABUT_BENCH "Build the C++ benchmarks, which need the peer libraries" OFF)
option(ABUT_SANITIZE "Build with the address and undefined-behaviour sanitizers" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16
   OR CMAKE_CXX_COMPILER_ID STREQUAL Clang AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 22)
  message(FATAL_ERROR "abut needs GCC 16 or Clang 22, not ${CMAKE_CXX_COMPILER_ID} "
                      "${CMAKE_CXX_COMPILER_VERSION}: name a newer compiler in CXX")
endif()
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

include(GNUInstallDirs)
include(cmake/Dependencies.cmake)

if(NOT MSVC)
  # A fused multiply-add would make results depend on the CPU.
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-ffp-contract=off;-fno-math-errno>")
endif()
if(ABUT_SANITIZE)
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-fsanitize=address,undefined;-fno-sanitize-recover=all>")
  add_link_options(-fsanitize=address,undefined)
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
# An installed library holds the dependencies that were fetched for it, so it is a shared one.
if(PROJECT_IS_TOP_LEVEL AND NOT ABUT_PYTHON AND NOT (hwy_FOUND AND TBB_FOUND))
  set(library_type SHARED)
endif()
add_library(abut ${library_type} ${sources})
add_library(abut::abut ALIAS abut)
# The public headers ask no more than nvcc can give.
target_compile_features(abut PUBLIC cxx_std_20)
target_compile_definitions(abut PRIVATE ABUT_VERSION="${PROJECT_VERSION}")
target_include_directories(abut PRIVATE src PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(abut PRIVATE hwy::hwy TBB::tbb)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND NOT ABUT_SANITIZE)
  # Without the first, Highway 1.0 copies a table on every AVX2 compress. With it, the address
  # sanitizer takes that table for a dead local.
  target_compile_options(abut PRIVATE -fmerge-all-constants -fno-semantic-interposition)
endif()

include(cmake/Cuda.cmake)
include(cmake/abutMpi.cmake)

if(ABUT_PYTHON)
  find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
  execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
  find_package(nanobind CONFIG REQUIRED)
  add_subdirectory(python/bindings)
elseif(PROJECT_IS_TOP_LEVEL)
  include(cmake/Package.cmake)
endif()
if(ABUT_TESTS)
  enable_testing()
  add_subdirectory(tests/cpp)
  add_subdirectory(tests/cuda EXCLUDE_FROM_ALL)
  add_subdirectory(examples/cpp EXCLUDE_FROM_ALL)
endif()
if(ABUT_BENCH)
  add_subdirectory(bench/native)
endif()
