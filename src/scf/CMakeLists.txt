swell_sources(swell_physics
  CPU memory_plan.cpp occupations.cpp
  COMMON initial_guess.cpp observables.cpp scf.cpp
  KERNELS corrections.cpp eigensolver.cpp mixer.cpp screening.cpp)
swell_sources(swell_physics CPU tetrahedron_method.cpp COMMON band_convergence.cpp)
swell_sources(swell_physics KERNELS electrostatics.cpp)
swell_sources(swell_physics CPU natural_occupations.cpp)
