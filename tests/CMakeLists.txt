find_package(GTest REQUIRED)

add_library(test_support INTERFACE)
target_include_directories(test_support INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(test_support INTERFACE SWELL_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(test_support INTERFACE GTest::gtest_main GTest::gmock fmt::fmt)

function(test_sources variable)
  list(TRANSFORM ARGN APPEND /*_test.cpp)
  file(GLOB files CONFIGURE_DEPENDS ${ARGN})
  set(${variable} ${files} PARENT_SCOPE)
endfunction()

# The kernel library, on both devices.
test_sources(files core linalg)
add_executable(linalg_tests ${files})
target_link_libraries(linalg_tests PRIVATE test_support swell::linalg PkgConfig::blas)
target_link_libraries(linalg_tests PRIVATE OpenMP::OpenMP_CXX)
add_test(NAME linalg COMMAND linalg_tests)
set_tests_properties(linalg PROPERTIES LABELS linalg)

function(add_package_test name)
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -Dbuild=${PROJECT_BINARY_DIR} ${ARGN}
           -Dgenerator=${CMAKE_GENERATOR} -Dcompiler=${CMAKE_CXX_COMPILER}
           -P ${CMAKE_CURRENT_SOURCE_DIR}/package/install_and_use.cmake)
endfunction()
add_package_test(swell_package -Dexample=silicon -Dprogram=silicon)
add_package_test(linalg_package -Dcomponent=linalg -Dexample=example -Dprogram=poisson)
set_tests_properties(linalg_package PROPERTIES LABELS linalg)

# Code that runs on the host alone.
test_sources(files crystal xc pseudo workflow io)
add_executable(host_tests ${files})
target_link_libraries(host_tests PRIVATE test_support swell::swell PkgConfig::libxc)
add_test(NAME host COMMAND host_tests)

# The physics. One set of objects is linked against the CPU's kernels and against the GPU's.
test_sources(files basis hamiltonian scf)
add_library(physics_test_objects OBJECT ${files})
target_link_libraries(physics_test_objects PUBLIC test_support swell::swell)
add_executable(physics_tests support/linked_device.cpp)
target_link_libraries(physics_tests PRIVATE physics_test_objects)
add_test(NAME physics COMMAND physics_tests)
if(SWELL_HAS_CUDA)
  add_executable(physics_tests_gpu support/linked_device.cpp)
  target_compile_definitions(physics_tests_gpu PRIVATE SWELL_LINKED_TO_GPU)
  target_link_libraries(physics_tests_gpu PRIVATE swell_physics_cuda physics_test_objects)
  add_test(NAME physics_gpu COMMAND physics_tests_gpu)
endif()

# The sharing of work. Three ranks allow pools of unequal size.
if(TARGET swell_mpi)
  add_executable(ranks_tests ranks/ranks_test.cpp)
  target_link_libraries(ranks_tests PRIVATE test_support swell::swell)
  add_test(NAME ranks COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 3
                              $<TARGET_FILE:ranks_tests> --gtest_color=no)
  set(environment OMP_NUM_THREADS=1 OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
                  OMPI_MCA_rmaps_base_oversubscribe=1
                  PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe)
  set_tests_properties(ranks PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 900)
endif()

# tests/fuzz/run builds these with clang. They are listed so that the linter knows their flags.
file(GLOB files fuzz/*.cpp)
add_library(fuzzers OBJECT EXCLUDE_FROM_ALL ${files})
target_link_libraries(fuzzers PRIVATE test_support swell::swell PkgConfig::hdf5)
