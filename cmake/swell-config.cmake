# find_package(swell). The libraries are shared and link their dependencies privately.
include(${CMAKE_CURRENT_LIST_DIR}/linalg.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/physics.cmake OPTIONAL)
