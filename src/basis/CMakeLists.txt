swell_sources(swell_physics CPU grid_size.cpp)
