find_package(Eigen3 REQUIRED NO_MODULE GLOBAL)
find_package(nlohmann_json 3.11 REQUIRED GLOBAL)
find_package(fmt REQUIRED GLOBAL)
find_package(hwy REQUIRED GLOBAL)
find_package(Threads REQUIRED GLOBAL)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
wordloom_library(nn ${sources})
target_link_libraries(wordloom_nn
  PUBLIC Eigen3::Eigen nlohmann_json::nlohmann_json fmt::fmt
  PRIVATE hwy::hwy Threads::Threads)
