# The module _swell, in build/python. Only a wheel installs it.
if(SKBUILD)
  set(need REQUIRED)
endif()
find_package(Python 3.10 ${need} COMPONENTS Interpreter Development.Module)
if(Python_FOUND)
  find_package(pybind11 2.10 ${need} CONFIG QUIET)
endif()
if(NOT pybind11_FOUND)
  message(STATUS "Building without the Python module, for lack of Python's headers or pybind11")
  return()
endif()

Python_add_library(_swell MODULE WITH_SOABI module.cpp)
target_link_libraries(_swell PRIVATE swell::swell pybind11::headers)
# pybind11 is slow to optimise, and nothing in this file is worth it.
target_compile_options(_swell PRIVATE -O0)
set_target_properties(_swell PROPERTIES CXX_VISIBILITY_PRESET hidden
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/python)
add_dependencies(_swell swell)

if(SKBUILD)
  # The rest of the installation is inside the package `swell`.
  set_target_properties(_swell PROPERTIES INSTALL_RPATH $ORIGIN/swell/${CMAKE_INSTALL_LIBDIR}
                        INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS _swell LIBRARY DESTINATION ${SKBUILD_PLATLIB_DIR})
  install(FILES ../_swell.pyi DESTINATION ${SKBUILD_PLATLIB_DIR})
  install(PROGRAMS launcher.py DESTINATION ${SKBUILD_SCRIPTS_DIR} RENAME swell)
endif()
