# Finds the libraries, and names the packages of all that are missing in one message.

# need(DEBIAN_PACKAGE CONDA_PACKAGE NAME ARGUMENT...): the rest is for find_package.
macro(need debian conda name)
  find_package(${name} ${ARGN} QUIET GLOBAL)
  note_unless(${name}_FOUND ${name} ${debian} ${conda})
endmacro()

macro(note_unless found name debian conda)
  if(NOT ${found})
    list(APPEND missing_names ${name})
    list(APPEND missing_debian ${debian})
    list(APPEND missing_conda ${conda})
  endif()
endmacro()

find_package(Threads REQUIRED GLOBAL)
need(libeigen3-dev eigen Eigen3 NO_MODULE)
need(nlohmann-json3-dev nlohmann_json nlohmann_json 3.11)
need(libfmt-dev fmt fmt 9)
need(libhwy-dev libhwy hwy 1)

if(WORDLOOM_MODELS)
  need(libicu-dev icu ICU COMPONENTS uc)
  need(libarchive-dev libarchive LibArchive)
  need(zlib1g-dev zlib ZLIB)
  need(libbz2-dev bzip2 BZip2)
  need(liblzma-dev liblzma-devel LibLZMA)
  need(libabsl-dev libabseil absl)
  need(libfast-float-dev fast_float FastFloat)
  need(libcli11-dev cli11 CLI11)
  # Debian has no CMake package for it.
  find_library(ZSTD_LIBRARY zstd)
  find_path(ZSTD_INCLUDE_DIR zstd.h)
  note_unless(ZSTD_INCLUDE_DIR zstd libzstd-dev zstd)
endif()

if(missing_names)
  list(JOIN missing_names ", " names)
  list(JOIN missing_debian " " debian)
  list(JOIN missing_conda " " conda)
  message(FATAL_ERROR "Wordloom needs libraries that are missing here, or too old: ${names}.\n"
    " On Debian or Ubuntu: sudo apt-get install ${debian}\n"
    " In an active conda environment: conda install -c conda-forge cxx-compiler ${conda}\n"
    " In a checkout, ./run fetches them itself, without root, if micromamba or pixi is installed.\n")
endif()
