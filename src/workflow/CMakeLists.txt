swell_sources(swell_physics KERNELS ground_state.cpp)
swell_sources(swell_physics COMMON scf_stages.cpp transfer.cpp)
