swell_sources(swell_physics CPU atom_locator.cpp bravais.cpp crystal.cpp kpoints.cpp symmetry.cpp)
swell_sources(swell_physics CPU tetrahedra.cpp)
