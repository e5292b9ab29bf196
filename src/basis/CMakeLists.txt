swell_sources(swell_physics CPU grid_size.cpp)
swell_sources(swell_physics
  COMMON basis.cpp harmonics.cpp plane_waves.cpp
  KERNELS atomic_shapes.cpp grid.cpp spheres.cpp symmetrizer.cpp)
