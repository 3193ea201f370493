# Highway and oneTBB: the installed ones, or else a pinned release, linked statically.
include(FetchContent)

# Further arguments are options to turn off.
function(abut_fetch name repository tag)
  set(CMAKE_POLICY_DEFAULT_CMP0077 NEW)
  set(CMAKE_POLICY_DEFAULT_CMP0126 NEW)
  set(CMAKE_POLICY_VERSION_MINIMUM 3.5)
  set(CMAKE_POSITION_INDEPENDENT_CODE ON)
  foreach(option BUILD_SHARED_LIBS ${ARGN})
    set(${option} OFF)
  endforeach()
  # With no such subdirectory this only downloads, so that nothing of theirs gets installed.
  FetchContent_Declare(${name} GIT_REPOSITORY ${repository} GIT_TAG ${tag} GIT_SHALLOW ON
                       SOURCE_SUBDIR none)
  FetchContent_MakeAvailable(${name})
  add_subdirectory(${${name}_SOURCE_DIR} ${${name}_BINARY_DIR} EXCLUDE_FROM_ALL SYSTEM)
endfunction()

find_package(hwy 1.0.3 CONFIG QUIET)
if(NOT hwy_FOUND)
  abut_fetch(highway https://github.com/google/highway.git 1.4.0 BUILD_TESTING
             HWY_ENABLE_CONTRIB HWY_ENABLE_EXAMPLES HWY_ENABLE_TESTS)
  if(NOT TARGET hwy::hwy)
    add_library(hwy::hwy ALIAS hwy)
  endif()
endif()

find_package(TBB CONFIG QUIET COMPONENTS tbb)
if(NOT TBB_FOUND)
  abut_fetch(tbb https://github.com/uxlfoundation/oneTBB.git v2023.1.0
             TBB_TEST TBB_STRICT TBB_ENABLE_IPO TBBMALLOC_BUILD)
endif()
