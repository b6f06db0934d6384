file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
wordloom_library(nn ${sources})
target_link_libraries(wordloom_nn
  PUBLIC Eigen3::Eigen nlohmann_json::nlohmann_json fmt::fmt
  PRIVATE hwy::hwy Threads::Threads)
