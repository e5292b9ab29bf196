swell_sources(swell_physics CPU functional.cpp libxc.cpp KERNELS evaluate.cpp)
