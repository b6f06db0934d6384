find_package(ICU REQUIRED COMPONENTS uc GLOBAL)
find_package(LibArchive REQUIRED)
find_package(ZLIB REQUIRED)
find_package(BZip2 REQUIRED)
find_package(LibLZMA REQUIRED)
find_library(ZSTD_LIBRARY zstd REQUIRED)
find_package(absl REQUIRED GLOBAL)
find_library(CSV_LIBRARY csv REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
wordloom_library(models ${sources})
target_link_libraries(wordloom_models
  PUBLIC wordloom::nn
  PRIVATE ICU::uc LibArchive::LibArchive ZLIB::ZLIB BZip2::BZip2 LibLZMA::LibLZMA ${ZSTD_LIBRARY}
          absl::flat_hash_map absl::strings absl::time ${CSV_LIBRARY} hwy::hwy)
target_compile_definitions(wordloom_models PRIVATE WORDLOOM_VERSION="${PROJECT_VERSION}")

# Without this, a prefetch for writing becomes one for reading, and each store then waits to take
# its line from the other cores.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set_source_files_properties(engines/fused/kernel.cpp PROPERTIES COMPILE_OPTIONS -mprfchw)
endif()
