swell_sources(swell_physics KERNELS ground_state.cpp)
swell_sources(swell_physics COMMON scf_stages.cpp transfer.cpp)
swell_sources(swell_physics
  CPU density_of_states.cpp spectrum.cpp COMMON projections.cpp KERNELS fixed_density.cpp)
swell_sources(swell_physics CPU constraints.cpp integrator.cpp model_hessian.cpp optimizer.cpp)
swell_sources(swell_physics COMMON extrapolation.cpp KERNELS motion.cpp)
swell_sources(swell_physics KERNELS scf_series.cpp)
