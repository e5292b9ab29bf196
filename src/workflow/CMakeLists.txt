swell_sources(swell_physics
  CPU constraints.cpp density_of_states.cpp integrator.cpp model_hessian.cpp optimizer.cpp
      spectrum.cpp
  COMMON extrapolation.cpp projections.cpp scf_stages.cpp
  KERNELS fixed_density.cpp ground_state.cpp motion.cpp scf_series.cpp transfer.cpp)
