swell_sources(swell_physics
  CPU upf.cpp upf_contents.cpp upf_document.cpp upf_spin_orbit.cpp upf_version_1.cpp
      upf_version_2.cpp)
