cmake_minimum_required(VERSION 3.22)
project(swell VERSION 0.1.0 LANGUAGES C CXX)

option(SWELL_CUDA "Build the GPU back end if the CUDA Toolkit is found" ON)
option(SWELL_TESTS "Build the tests and benchmarks" ON)

include(GNUInstallDirs)
include(cmake/compilers.cmake)
include(cmake/dependencies.cmake)
include(cmake/libraries.cmake)
include(cmake/d3.cmake)

foreach(layer core linalg crystal xc pseudo basis wavefunction hamiltonian scf workflow io)
  add_subdirectory(src/${layer})
endforeach()
add_subdirectory(apps)
include(cmake/install.cmake)

if(SWELL_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
