swell_sources(swell_physics KERNELS ground_state.cpp)
