swell_sources(swell_physics
  CPU bessel_transform.cpp checksum.cpp elements.cpp form_factors.cpp radial_mesh.cpp)
