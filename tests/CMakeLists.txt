find_package(Catch2 QUIET)
find_package(Python3 QUIET COMPONENTS Interpreter)
if(NOT Catch2_FOUND OR NOT Python3_FOUND)
  message(NOTICE "The tests are left out: they need Catch2 (2 or 3) and Python 3.")
  return()
endif()

file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support})
target_link_libraries(test_support PUBLIC wordloom::nn Catch2::Catch2 Threads::Threads)
target_compile_definitions(test_support PRIVATE
  SOURCE_FOLDER="${PROJECT_SOURCE_DIR}" PROGRAM_FOLDER="${PROJECT_BINARY_DIR}/bin")
# Tests spend their time in the libraries; optimising the tests would only slow the build.
target_compile_options(test_support PUBLIC -O0)

# Each tests/FOLDER/NAME_test.cpp is a program, and a test called FOLDER/NAME. Its cases tagged
# [data] need outside data, and run as FOLDER/NAME:data so that they can be skipped alone.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.cpp)
foreach(source IN LISTS sources)
  string(REPLACE "_test.cpp" "" name ${source})
  string(REPLACE "/" "_" target "test_${name}")
  add_executable(${target} ${source})
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(${target} PRIVATE test_support hwy::hwy)
  if(name MATCHES "^models/")
    target_link_libraries(${target} PRIVATE wordloom::models)
  elseif(name MATCHES "^apps/")
    target_link_libraries(${target} PRIVATE wordloom::cli)
  endif()

  add_test(NAME ${name} COMMAND ${target} "~[data]")
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
  file(STRINGS ${source} data_cases REGEX "\\[data\\]")
  if(data_cases)
    add_test(NAME ${name}:data COMMAND ${target} "[data]")
    set_tests_properties(${name}:data PROPERTIES SKIP_RETURN_CODE 77 LABELS data)
  endif()
endforeach()

target_link_libraries(test_apps_language_model PRIVATE absl::flat_hash_map)
target_link_libraries(test_apps_examples PRIVATE attention_pooling)
add_dependencies(test_apps_examples examples wordloom_train)

# Folders with tests of another kind bring their own rules.
file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(file IN LISTS folders)
  cmake_path(GET file PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
