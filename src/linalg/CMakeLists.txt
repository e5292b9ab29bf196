swell_sources(swell_linalg CPU checks.cpp gemm.cpp CUDA gemm.cu)
swell_sources(swell_linalg CPU fft.cpp fftw_engine.cpp CUDA cufft_engine.cu)
swell_sources(swell_linalg
  CPU sphere_fft.cpp sphere/layout.cpp sphere/plan.cpp
  CUDA sphere/plan.cu
  KERNELS sphere/fused.cpp sphere/full_box.cpp)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  swell_sources(swell_linalg CPU sphere/avx512.cpp)
  set_source_files_properties(sphere/avx512.cpp TARGET_DIRECTORY swell_linalg
                              PROPERTIES COMPILE_OPTIONS -mavx512f)
endif()
swell_sources(swell_linalg CPU convolution.cpp krylov.cpp)
swell_sources(swell_linalg KERNELS scaling.cpp vector_blocks.cpp vector_ops.cpp)
swell_sources(swell_linalg CPU vendor_dense.cpp CUDA vendor_dense.cu
  KERNELS cholesky.cpp eigensolver.cpp householder.cpp inverse_iteration.cpp tridiagonal.cpp)
swell_sources(swell_linalg KERNELS inverse.cpp CUDA register_inverse.cu)
