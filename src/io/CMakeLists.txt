add_subdirectory(pw)
swell_sources(swell_physics
  CPU input.cpp upf.cpp upf_contents.cpp upf_document.cpp upf_spin_orbit.cpp upf_version_1.cpp
      upf_version_2.cpp upf_writer.cpp

      checkpoints.cpp device_choice.cpp earlier_run.cpp job_files.cpp launch.cpp outcome.cpp
      restart.cpp run.cpp run_plan.cpp stop_signals.cpp system_differences.cpp

      hdf5_reader.cpp hdf5_writer.cpp hubbard_output.cpp inspect.cpp ionic_history.cpp json.cpp
      long_range_output.cpp motion_report.cpp output_files.cpp report_header.cpp report_results.cpp
      result_file.cpp saved_run.cpp shared_writing.cpp spectrum_output.cpp)
set_property(SOURCE report_header.cpp TARGET_DIRECTORY swell_physics
             PROPERTY COMPILE_DEFINITIONS SWELL_VERSION="${PROJECT_VERSION}")
