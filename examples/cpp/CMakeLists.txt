cmake_minimum_required(VERSION 4.4)
project(touching LANGUAGES CXX)

if(NOT TARGET abut::abut)
  find_package(abut REQUIRED)
endif()
add_executable(touching touching.cpp)
target_link_libraries(touching PRIVATE abut::abut)

if(TARGET abut::mpi)
  add_executable(ranks ranks.cpp)
  target_link_libraries(ranks PRIVATE abut::mpi)
endif()
