# Built with Wordloom, or as a project of its own against an installed copy.
cmake_minimum_required(VERSION 3.25)
project(wordloom_examples LANGUAGES CXX)
if(NOT TARGET wordloom::nn)
  find_package(wordloom 0.1 REQUIRED)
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
example(train_classifier wordloom::models train_classifier.cpp)
example(classify wordloom::models classify.cpp)
example(text_classifier wordloom::models text_classifier.cpp)
example(my_train wordloom::cli my_train/main.cpp my_train/next_word.cpp)

# OBJECT, because the linker drops a file of a STATIC library that only registers a layer.
add_library(attention_pooling OBJECT my_train/attention_pooling.cpp)
target_link_libraries(attention_pooling PUBLIC wordloom::nn)
target_link_libraries(my_train PRIVATE attention_pooling)

# The second lesson: the same checks, on the reader's answers and on ours.
add_library(lesson_checks OBJECT lesson/check.cpp lesson/ladder.cpp)
target_link_libraries(lesson_checks PUBLIC wordloom::nn)
example(lesson "lesson_checks;wordloom::nn" lesson/yours.cpp)
example(lesson_answers "lesson_checks;wordloom::nn" lesson/answers.cpp)
# An exercise that is not written yet uses none of its parameters, and a learner's warning is no error.
target_compile_options(lesson PRIVATE -Wno-unused-parameter -Wno-unused-private-field -Wno-sign-compare -D_GLIBCXX_ASSERTIONS)
set_target_properties(lesson PROPERTIES COMPILE_WARNING_AS_ERROR OFF)
