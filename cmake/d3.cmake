# DFT-D3 comes from s-dftd3, through a module that is loaded on demand. `./dev` installs that
# library in .conda; CMAKE_PREFIX_PATH or an active conda environment can supply another.
set(d3_hints ${PROJECT_SOURCE_DIR}/.conda $ENV{CONDA_PREFIX})
find_path(SDFTD3_INCLUDE_DIR s-dftd3.h HINTS ${d3_hints} PATH_SUFFIXES include)
find_library(SDFTD3_LIBRARY s-dftd3 HINTS ${d3_hints} PATH_SUFFIXES lib)
if(SDFTD3_INCLUDE_DIR AND SDFTD3_LIBRARY)
  add_library(swell_d3 MODULE src/hamiltonian/dispersion_d3_module.cpp)
  target_include_directories(swell_d3 PRIVATE src)
  target_include_directories(swell_d3 SYSTEM PRIVATE ${SDFTD3_INCLUDE_DIR})
  target_link_libraries(swell_d3 PRIVATE ${SDFTD3_LIBRARY})
  add_dependencies(swell_physics swell_d3)
  # CMake leaves folders of the source tree out of an installed search path.
  get_filename_component(d3_folder ${SDFTD3_LIBRARY} DIRECTORY)
  set_target_properties(swell_d3 PROPERTIES INSTALL_RPATH ${d3_folder})
  install(TARGETS swell_d3 LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR} COMPONENT physics)
else()
  message(STATUS "Building without DFT-D3, as s-dftd3 was not found")
endif()
target_link_libraries(swell_physics PRIVATE ${CMAKE_DL_LIBS})
