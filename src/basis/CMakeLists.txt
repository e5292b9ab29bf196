swell_sources(swell_physics CPU grid_size.cpp)
swell_sources(swell_physics
  COMMON basis.cpp harmonics.cpp
  KERNELS atomic_shapes.cpp grid.cpp grid_share.cpp plane_waves.cpp spheres.cpp symmetrizer.cpp)
