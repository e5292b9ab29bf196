swell_sources(swell_physics
  CPU cards.cpp diagnostics.cpp keyword_reference.cpp keyword_table.cpp keywords.cpp namelists.cpp
      numbers.cpp resolve_basis.cpp resolve_electrons.cpp resolve_kpoints.cpp resolve_species.cpp resolve_spinors.cpp
      resolve_structure.cpp settings.cpp text.cpp)
swell_sources(swell_physics CPU resolve_motion.cpp)
swell_sources(swell_physics CPU special_points.cpp)
swell_sources(swell_physics CPU resolve_dispersion.cpp resolve_electrostatics.cpp)
swell_sources(swell_physics CPU resolve_hubbard.cpp)
