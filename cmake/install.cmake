# `cmake --install`: the program, and a package that exports swell::linalg and swell::swell.
# The component `linalg` is the kernel library alone.
include(CMakePackageConfigHelpers)
set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/swell)

# Installs a library as swell::NAME, with its twin beside it and the headers of some layers.
function(swell_install library name component)
  set_target_properties(${library} PROPERTIES EXPORT_NAME ${name} INSTALL_RPATH $ORIGIN
                        INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS ${library} EXPORT ${component} LIBRARY COMPONENT ${component}
          INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/swell)
  install(EXPORT ${component} NAMESPACE swell:: DESTINATION ${package_directory}
          COMPONENT ${component})
  if(SWELL_HAS_CUDA)
    set_target_properties(${library}_cuda PROPERTIES INSTALL_RPATH $ORIGIN
                          INSTALL_RPATH_USE_LINK_PATH ON)
    install(TARGETS ${library}_cuda LIBRARY COMPONENT ${component})
  endif()
  list(TRANSFORM ARGN PREPEND src/)
  install(DIRECTORY ${ARGN} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/swell COMPONENT ${component}
          FILES_MATCHING PATTERN *.hpp PATTERN *.cuh)
endfunction()

swell_install(swell_linalg linalg linalg core linalg)
swell_install(swell_physics swell physics
              crystal xc pseudo basis wavefunction hamiltonian scf workflow io)

if(TARGET swell)
  file(RELATIVE_PATH to_libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_target_properties(swell PROPERTIES INSTALL_RPATH $ORIGIN/${to_libraries}
                        INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS swell RUNTIME COMPONENT physics)
endif()

install(DIRECTORY docs input DESTINATION ${CMAKE_INSTALL_DATADIR}/swell COMPONENT physics
        PATTERN *.h5 EXCLUDE)

write_basic_package_version_file(swell-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/swell-config.cmake ${PROJECT_BINARY_DIR}/swell-config-version.cmake
        DESTINATION ${package_directory} COMPONENT linalg)

# `cpack`: the same as an archive, which works wherever it is unpacked.
set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_FILE_NAME swell-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)
set(CPACK_SOURCE_GENERATOR "")
include(CPack)
