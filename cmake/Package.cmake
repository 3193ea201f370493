# What `find_package(abut)` finds.
include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/abut)
get_target_property(ABUT_LIBRARY_TYPE abut TYPE)
configure_package_config_file(cmake/abutConfig.cmake.in abutConfig.cmake
                              INSTALL_DESTINATION ${package_dir})
write_basic_package_version_file(abutConfigVersion.cmake COMPATIBILITY SameMinorVersion)

install(TARGETS abut EXPORT abutTargets)
if(TARGET abut_cuda)
  install(TARGETS abut_cuda EXPORT abutTargets)
endif()
install(DIRECTORY include/ TYPE INCLUDE)
install(EXPORT abutTargets NAMESPACE abut:: DESTINATION ${package_dir})
install(FILES cmake/abutMpi.cmake
              ${PROJECT_BINARY_DIR}/abutConfig.cmake ${PROJECT_BINARY_DIR}/abutConfigVersion.cmake
        DESTINATION ${package_dir})
