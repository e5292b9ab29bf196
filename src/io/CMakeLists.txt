swell_sources(swell_physics
  CPU upf.cpp upf_contents.cpp upf_document.cpp upf_spin_orbit.cpp upf_version_1.cpp
      upf_version_2.cpp upf_writer.cpp)
swell_sources(swell_physics
  CPU device_choice.cpp hdf5_reader.cpp hdf5_writer.cpp inspect.cpp job_files.cpp json.cpp
      output_files.cpp report_header.cpp report_results.cpp result_file.cpp run.cpp)
set_property(SOURCE report_header.cpp TARGET_DIRECTORY swell_physics
             PROPERTY COMPILE_DEFINITIONS SWELL_VERSION="${PROJECT_VERSION}")
swell_sources(swell_physics CPU input.cpp)
add_subdirectory(pw)
swell_sources(swell_physics CPU saved_run.cpp system_differences.cpp)
swell_sources(swell_physics CPU checkpoints.cpp restart.cpp stop_signals.cpp)
swell_sources(swell_physics CPU earlier_run.cpp spectrum_output.cpp)
swell_sources(swell_physics CPU ionic_history.cpp motion_report.cpp)
swell_sources(swell_physics CPU long_range_output.cpp)
swell_sources(swell_physics CPU hubbard_output.cpp)
