swell_sources(swell_linalg CPU checks.cpp gemm.cpp CUDA gemm.cu)
swell_sources(swell_linalg CPU fft.cpp fftw_engine.cpp CUDA cufft_engine.cu)
