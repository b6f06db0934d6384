file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
wordloom_library(models ${sources})
target_link_libraries(wordloom_models
  PUBLIC wordloom::nn
  PRIVATE ICU::uc LibArchive::LibArchive ZLIB::ZLIB BZip2::BZip2 LibLZMA::LibLZMA ${ZSTD_LIBRARY}
          absl::flat_hash_map absl::strings absl::time FastFloat::fast_float hwy::hwy)
target_include_directories(wordloom_models SYSTEM PRIVATE ${ZSTD_INCLUDE_DIR})
target_compile_definitions(wordloom_models PRIVATE WORDLOOM_VERSION="${PROJECT_VERSION}")

# Without this, a prefetch for writing becomes one for reading, and each store then waits to take
# its line from the other cores.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set_source_files_properties(engines/fused/kernel.cpp PROPERTIES COMPILE_OPTIONS -mprfchw)
endif()
