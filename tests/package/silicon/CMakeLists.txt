# A project of its own: cmake -S . -B build -DCMAKE_PREFIX_PATH=<where swell is installed>
cmake_minimum_required(VERSION 3.22)
project(silicon LANGUAGES CXX)

find_package(swell 0.1 REQUIRED)
add_executable(silicon silicon.cpp)
target_link_libraries(silicon PRIVATE swell::swell)
