swell_sources(swell_physics KERNELS orbitals.cpp spinors.cpp whole_bands.cpp)
