swell_sources(swell_physics
  COMMON hamiltonian.cpp kohn_sham.cpp multipoles.cpp nonlocal_pseudopotential.cpp paw_tables.cpp
  KERNELS atomic_functions.cpp augmentation_charges.cpp ewald.cpp exchange_correlation.cpp
          hartree.cpp ions.cpp kinetic.cpp local_pseudopotential.cpp paw_one_center.cpp
          projectors.cpp site_symmetrizer.cpp superposition.cpp term.cpp)
swell_sources(swell_physics CPU dispersion_d3.cpp KERNELS dispersion_d2.cpp images.cpp sawtooth.cpp)
swell_sources(swell_physics COMMON hubbard.cpp hubbard_projectors.cpp KERNELS loewdin.cpp)
swell_sources(swell_physics KERNELS paw_moments.cpp spinor_projections.cpp)
