# All that building and using swell needs, without root. docs/install.md has the commands.
name: swell
channels:
  - conda-forge
dependencies:
  - c-compiler
  - cxx-compiler
  - cmake>=3.22
  - ninja
  - pkg-config
  - openblas=*=*openmp*
  - fftw
  - libxc-c
  - hdf5=2.*=nompi*
  - zlib
  - fmt
  - spdlog>=1.15
  - pugixml
  - nlohmann_json
  - cli11
  # For several ranks. On a cluster, leave this out and build with the MPI of its modules.
  - openmpi
  # The GPU back end. Leave these out where the machine has a CUDA Toolkit, or no GPU.
  - cuda-version=13
  - cuda-nvcc
  - cuda-cudart-dev
  - libcublas-dev
  - libcufft-dev
  - libcusolver-dev
  - nccl
  - python>=3.10
  - pip
  - scikit-build-core
  - pybind11
  - ase
  - h5py
  - matplotlib-base
  - scipy
  - spglib
