add_subdirectory(swell)
