find_package(ICU REQUIRED COMPONENTS uc GLOBAL)
find_package(LibArchive REQUIRED)
find_package(ZLIB REQUIRED)
find_package(absl REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
wordloom_library(models ${sources})
target_link_libraries(wordloom_models
  PUBLIC wordloom::nn
  PRIVATE ICU::uc LibArchive::LibArchive ZLIB::ZLIB absl::flat_hash_map ${CSV_LIBRARY} hwy::hwy)
