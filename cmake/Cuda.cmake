# abut::cuda, if there is an nvcc that can build it. Otherwise ABUT_CUDA_OFF says why not.
file(GLOB cuda_sources CONFIGURE_DEPENDS src/cuda/*.cu)

if(NOT ABUT_CUDA)
  set(ABUT_CUDA_OFF "it was built with ABUT_CUDA=OFF")
  return()
endif()
include(CheckLanguage)
check_language(CUDA)
if(NOT CMAKE_CUDA_COMPILER)
  set(ABUT_CUDA_OFF "no working nvcc was found when it was built")
  return()
endif()
# Code for Hopper, and PTX from which the driver makes that of any other GPU since Turing.
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  set(CMAKE_CUDA_ARCHITECTURES 75-virtual 90-real)
endif()
enable_language(CUDA)
if(CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 12.4)
  set(ABUT_CUDA_OFF "it was built with an nvcc older than 12.4")
  return()
endif()
find_package(CUDAToolkit REQUIRED)

add_library(abut_cuda STATIC ${cuda_sources})
add_library(abut::cuda ALIAS abut_cuda)
set_target_properties(abut_cuda PROPERTIES EXPORT_NAME cuda CUDA_STANDARD 20 CUDA_RUNTIME_LIBRARY None
                                           EXPORT_COMPILE_COMMANDS OFF)
target_include_directories(abut_cuda PRIVATE src)
target_link_libraries(abut_cuda PUBLIC abut PRIVATE CUDA::cudart_static)
# The formulas must round as they do on the CPU.
target_compile_options(abut_cuda PRIVATE --fmad=false -Xcompiler=-ffp-contract=off
                       --expt-relaxed-constexpr --extended-lambda -Xfatbin=-compress-all)
