# Built with Wordloom, or as a project of its own against an installed copy.
cmake_minimum_required(VERSION 3.25)
project(wordloom_examples LANGUAGES CXX)
if(NOT TARGET wordloom::nn)
  find_package(wordloom REQUIRED)
endif()

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bin/examples)
add_custom_target(examples)

function(example name library)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE ${library})
  add_dependencies(examples ${name})
endfunction()

example(royal_family wordloom::nn royal_family.cpp)
example(xor wordloom::nn xor.cpp)
example(item2vec wordloom::nn item2vec.cpp)
example(own_parts wordloom::nn own_parts.cpp)
example(names wordloom::nn names.cpp)
example(pretrained wordloom::models pretrained.cpp)
example(my_train wordloom::cli my_train/main.cpp my_train/next_word.cpp)

# OBJECT, because the linker drops a file of a STATIC library that only registers a layer.
add_library(attention_pooling OBJECT my_train/attention_pooling.cpp)
target_link_libraries(attention_pooling PUBLIC wordloom::nn)
target_link_libraries(my_train PRIVATE attention_pooling)

# The second lesson: the same checks, on the reader's answers, on ours, and on wrong ones.
add_library(lesson_checker STATIC lesson/checker.cpp lesson/expect.cpp)
target_compile_features(lesson_checker PUBLIC cxx_std_20)

# Part 1 uses no library. `./run lesson` compiles it without CMake.
add_library(lesson_checks_by_hand OBJECT lesson/check_by_hand.cpp lesson/analogy.cpp)
target_link_libraries(lesson_checks_by_hand PUBLIC lesson_checker)
example(lesson_by_hand lesson_checks_by_hand lesson/yours_by_hand.cpp)
example(lesson_by_hand_answers lesson_checks_by_hand lesson/answers_by_hand.cpp)

add_library(lesson_checks OBJECT lesson/check_with_library.cpp lesson/ladder.cpp)
target_link_libraries(lesson_checks PUBLIC lesson_checker wordloom::nn)
example(lesson "lesson_checks;wordloom::nn" lesson/yours_with_library.cpp)
example(lesson_answers "lesson_checks;wordloom::nn" lesson/answers_with_library.cpp)
example(lesson_mistakes "lesson_checks;wordloom::nn" lesson/mistakes_with_library.cpp)

# An exercise that is not written yet uses none of its parameters, and a learner's warning is no error.
foreach(yours lesson_by_hand lesson)
  target_compile_options(${yours} PRIVATE -Wno-unused-parameter -Wno-unused-private-field -Wno-sign-compare -D_GLIBCXX_ASSERTIONS)
  set_target_properties(${yours} PROPERTIES COMPILE_WARNING_AS_ERROR OFF)
endforeach()
