# A user's project. It fetches Wordloom from WORDLOOM_URL if that is set, and else finds it.
cmake_minimum_required(VERSION 3.25)
project(user LANGUAGES CXX)
enable_testing()

if(WORDLOOM_URL)
  include(FetchContent)
  set(WORDLOOM_MODELS OFF)
  FetchContent_Declare(wordloom GIT_REPOSITORY ${WORDLOOM_URL} GIT_TAG main)
  FetchContent_MakeAvailable(wordloom)
else()
  find_package(wordloom 0.1 REQUIRED COMPONENTS nn)
endif()

function(program name)
  add_executable(${name} main.cpp)
  target_link_libraries(${name} PRIVATE wordloom::nn)
  target_compile_options(${name} PRIVATE -Wall -Wextra -Werror ${ARGN})
endfunction()

program(plain -O0)
program(native -O0 -march=native)

# As imported headers count as the system's, only this shows their warnings.
set_target_properties(plain PROPERTIES NO_SYSTEM_FROM_IMPORTED ON)
