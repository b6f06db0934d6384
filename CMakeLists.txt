cmake_minimum_required(VERSION 3.25)
project(wordloom VERSION 0.2.0 LANGUAGES CXX
        DESCRIPTION "A small Keras-style neural-network framework whose flagship is word2vec")

option(WORDLOOM_MODELS "Build the word models and the programs, not only nn" ON)
option(WORDLOOM_TESTS "Build the tests, examples and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(WORDLOOM_WHEEL "Build the Python package, and install only that" OFF)
option(WORDLOOM_UNITY "Compile each folder as one unit, which makes a whole build quicker" ON)

include(GNUInstallDirs)
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  set(CMAKE_CXX_EXTENSIONS OFF)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  cmake_path(SET CMAKE_LIBRARY_OUTPUT_DIRECTORY NORMALIZE ${PROJECT_BINARY_DIR}/bin/${bin_to_lib})
  add_compile_options(-Wall -Wextra -Wshadow)
  # g++ 12 sees an overlap in "text" + std::string where there is none (GCC bug 105651).
  add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)
endif()

include(cmake/system.cmake)
include(cmake/dependencies.cmake)
include(cmake/library.cmake)

add_subdirectory(nn)
if(WORDLOOM_MODELS)
  add_subdirectory(models)
  add_subdirectory(apps)
  if(WORDLOOM_TESTS)
    add_subdirectory(apps/examples)
    enable_testing()
    add_subdirectory(tests)
  endif()
endif()

if(WORDLOOM_WHEEL)
  add_subdirectory(apps/python)
  return()
endif()
include(cmake/install.cmake)
# A .deb can depend only on the system's libraries.
if(PROJECT_IS_TOP_LEVEL AND NOT "/usr" IN_LIST CMAKE_IGNORE_PREFIX_PATH)
  include(cmake/package.cmake)
endif()
