swell_sources(swell_physics
  CPU bessel_transform.cpp checksum.cpp configuration.cpp elements.cpp form_factors.cpp gth.cpp
      gth_parameters.cpp radial_atom.cpp radial_equation.cpp radial_mesh.cpp)
swell_sources(swell_physics CPU cutoff_estimate.cpp)
