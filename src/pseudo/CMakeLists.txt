swell_sources(swell_physics CPU elements.cpp radial_mesh.cpp)
