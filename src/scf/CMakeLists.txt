swell_sources(swell_physics
  CPU memory_plan.cpp natural_occupations.cpp occupations.cpp tetrahedron_method.cpp
  COMMON band_convergence.cpp initial_guess.cpp observables.cpp scf.cpp
  KERNELS corrections.cpp eigensolver.cpp electrostatics.cpp mixer.cpp screening.cpp)
