add_executable(swell main.cpp)
target_link_libraries(swell PRIVATE swell::swell CLI11::CLI11 spdlog::spdlog)
# CLI11 is slow to optimise, and nothing in this file is worth it.
target_compile_options(swell PRIVATE -O0)
if(SWELL_HAS_CUDA)
  add_dependencies(swell swell_linalg_cuda swell_physics_cuda)
endif()
