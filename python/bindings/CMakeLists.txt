file(GLOB bindings CONFIGURE_DEPENDS *.cpp)
nanobind_add_module(_core NB_STATIC NB_SUPPRESS_WARNINGS NOSTRIP ${bindings})
target_link_libraries(_core PRIVATE abut::abut)
# Another copy of abut's dependencies in the process must not meet this one.
target_link_options(_core PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--exclude-libs,ALL>)
set_target_properties(_core PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS _core LIBRARY DESTINATION abut)

# The GPU's verbs are a module of their own, so that `import abut` does not load CUDA.
function(abut_add_cuda_module name library)
  nanobind_add_module(${name} NB_STATIC NB_SUPPRESS_WARNINGS NOSTRIP
                      ${PROJECT_SOURCE_DIR}/python/bindings/cuda/module.cpp)
  target_link_libraries(${name} PRIVATE ${library})
  target_compile_definitions(${name} PRIVATE ABUT_MODULE=${name})
  target_link_options(${name} PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--exclude-libs,ALL>)
  set_target_properties(${name} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
endfunction()

if(TARGET abut_cuda)
  abut_add_cuda_module(_cuda abut::cuda)
  install(TARGETS _cuda LIBRARY DESTINATION abut OPTIONAL)
  set(cuda_module _cuda)
endif()
include(${PROJECT_SOURCE_DIR}/cmake/Bundle.cmake)
abut_bundle(_core ${cuda_module})
set_property(SOURCE module.cpp PROPERTY COMPILE_DEFINITIONS ABUT_CUDA_OFF="${ABUT_CUDA_OFF}")
