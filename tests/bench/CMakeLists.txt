find_package(benchmark QUIET)
if(benchmark_FOUND)
  add_executable(bench_micro micro.cpp)
  target_link_libraries(bench_micro PRIVATE wordloom::models benchmark::benchmark_main)
endif()

add_executable(bench_sequences sequences.cpp)
target_link_libraries(bench_sequences PRIVATE wordloom::nn)
