# The compiler and the libraries, from conda-forge, for a system that lacks its own. ./run installs
# the parts that a command needs; `micromamba create -f environment.yml` installs them all.
name: wordloom
channels:
  - conda-forge
dependencies:
  # build
  - cxx-compiler=1.11.0
  - cmake=4.2.3
  - ninja=1.13.2
  - eigen=3.4.0
  - nlohmann_json=3.12.0
  - fmt=12.1.0
  - libhwy=1.3.0
  - icu=78.2
  - libabseil=20260107.1
  - libarchive=3.8.6=lgpl*
  - zlib=1.3.1
  - bzip2=1.0.8
  - liblzma-devel=5.8.2
  - zstd=1.5.7
  - fast_float=8.1.0
  - cli11=2.6.2

  # mpi
  - openmpi=5.0.10

  # test
  - catch2=2.13.9
  - benchmark=1.9.5
  - python=3.12
  - curl=8
  - xz=5.8.2
  - zip=3.0
