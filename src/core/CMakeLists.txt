swell_sources(swell_linalg
  CPU communicator.cpp error.cpp executor.cpp gpu_twin.cpp memory_pool.cpp timer.cpp
  CUDA cuda_device.cu)
