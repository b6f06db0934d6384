# Each NAME.cpp here is a libFuzzer target. run.sh builds and runs one.
option(WORDLOOM_FUZZ "Build the fuzz targets; needs the asan preset" OFF)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)

if(NOT WORDLOOM_FUZZ)
  # Compiled all the same, so that they are linted and keep up with the libraries.
  add_library(fuzz_targets OBJECT ${sources})
  target_compile_options(fuzz_targets PRIVATE -O0)
  target_link_libraries(fuzz_targets PRIVATE wordloom::models)
  return()
endif()

foreach(library IN ITEMS wordloom_nn wordloom_models)
  target_compile_options(${library} PRIVATE -fsanitize=fuzzer-no-link)
endforeach()
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(fuzz_${name} ${source})
  target_compile_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  target_link_libraries(fuzz_${name} PRIVATE wordloom::models)
endforeach()
