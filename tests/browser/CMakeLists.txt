# Needs `npm ci` at the root, and chromium on the PATH.
add_executable(browser_predict predict.cpp)
set_target_properties(browser_predict PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(browser_predict PRIVATE wordloom::nn)

add_test(NAME browser
  COMMAND sh -c [[command -v node && command -v chromium && test -d node_modules/playwright-core || exit 77
                  node tests/browser/report_test.js && node tests/browser/handling_test.js]]
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(browser PROPERTIES
  SKIP_RETURN_CODE 77
  ENVIRONMENT_MODIFICATION
  "PATH=path_list_prepend:${PROJECT_BINARY_DIR}/bin;PATH=path_list_prepend:${CMAKE_CURRENT_BINARY_DIR}")
