# swell is two libraries, swell_linalg and swell_physics. Each has a twin, NAME_cuda, that defines
# the same functions for the GPU and is loaded when a GPU is first used (src/core/gpu_twin.hpp).

function(swell_library name)
  set(anchor ${CMAKE_CURRENT_BINARY_DIR}/anchor.cpp)
  file(CONFIGURE OUTPUT ${anchor} CONTENT "")
  add_library(${name} SHARED ${anchor})
  add_library(${name}_common OBJECT ${PROJECT_SOURCE_DIR}/src/core/types.hpp)
  set_target_properties(${name}_common PROPERTIES LINKER_LANGUAGE CXX)
  target_include_directories(${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src>)
  target_include_directories(${name}_common PUBLIC ${PROJECT_SOURCE_DIR}/src)
  target_compile_features(${name} PUBLIC cxx_std_20)
  target_link_libraries(${name}_common PUBLIC OpenMP::OpenMP_CXX fmt::fmt)
  target_link_libraries(${name} PRIVATE $<BUILD_INTERFACE:${name}_common>)
  # Calls inside a library must reach its own kernels, not its twin's of the same name.
  target_link_options(${name} PRIVATE LINKER:-Bsymbolic-functions)
  if(SWELL_HAS_CUDA)
    add_library(${name}_cuda SHARED ${anchor})
    target_link_libraries(${name}_cuda PRIVATE ${name} $<BUILD_INTERFACE:${name}_common>)
    target_link_options(${name}_cuda PRIVATE LINKER:-Bsymbolic)
  endif()
endfunction()

# swell_sources(library [CPU files] [CUDA files] [KERNELS files] [COMMON files])
#   CPU      host code, in the library alone
#   CUDA     in the twin alone
#   KERNELS  compiled twice: by the C++ compiler for the library and by nvcc for the twin
#   COMMON   calls kernels but holds none: compiled once and linked into both
function(swell_sources name)
  cmake_parse_arguments(files "" "" "CPU;CUDA;KERNELS;COMMON" ${ARGN})
  target_sources(${name} PRIVATE ${files_CPU} ${files_KERNELS})
  target_sources(${name}_common PRIVATE ${files_COMMON})
  if(SWELL_HAS_CUDA)
    foreach(file ${files_KERNELS})
      file(CONFIGURE OUTPUT ${file}.cu CONTENT "#include \"${CMAKE_CURRENT_SOURCE_DIR}/${file}\"\n")
      list(APPEND files_CUDA ${CMAKE_CURRENT_BINARY_DIR}/${file}.cu)
    endforeach()
    target_sources(${name}_cuda PRIVATE ${files_CUDA})
  endif()
endfunction()

swell_library(swell_linalg)
target_link_libraries(swell_linalg PRIVATE PkgConfig::blas PkgConfig::fftw ${CMAKE_DL_LIBS})
add_library(swell::linalg ALIAS swell_linalg)

swell_library(swell_physics)
target_link_libraries(swell_physics PUBLIC swell_linalg)
target_link_libraries(swell_physics PRIVATE PkgConfig::libxc PkgConfig::hdf5
                      spdlog::spdlog pugixml::pugixml ZLIB::ZLIB nlohmann_json::nlohmann_json)
add_library(swell::swell ALIAS swell_physics)

if(SWELL_HAS_CUDA)
  target_link_libraries(swell_linalg_cuda PRIVATE CUDA::cublas CUDA::cusolver CUDA::cufft)
endif()
