add_subdirectory(swell)
if(SWELL_TESTS)
  add_subdirectory(linalg_bench)
endif()
