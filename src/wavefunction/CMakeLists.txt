swell_sources(swell_physics COMMON whole_bands.cpp KERNELS orbitals.cpp spinors.cpp)
