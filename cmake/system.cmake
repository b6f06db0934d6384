# All that differs between operating systems and compilers.
set(least_GNU 12)
set(least_Clang 17)
set(least_AppleClang 16)
if(CMAKE_CXX_COMPILER_VERSION VERSION_LESS "${least_${CMAKE_CXX_COMPILER_ID}}")
  message(FATAL_ERROR "Wordloom needs g++ ${least_GNU} or clang ${least_Clang}, and "
    "${CMAKE_CXX_COMPILER} is version ${CMAKE_CXX_COMPILER_VERSION}. Name a newer one in CXX.")
endif()

# `origin` stands for the folder of the program or library that looks for another. Calls bind inside
# a library, as they always do on macOS, so a user's -O0 copy of a template never replaces ours.
if(APPLE)
  set(origin @loader_path)
else()
  set(origin $ORIGIN)
  set(compile_to_bind_inside -fno-semantic-interposition)
  set(link_to_bind_inside LINKER:-Bsymbolic-functions)
endif()
