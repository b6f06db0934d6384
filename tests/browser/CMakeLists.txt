# Needs `npm ci` at the root, and the browsers on the PATH.
add_executable(browser_oracle oracle.cpp ../laws/cases.cpp)
set_target_properties(browser_oracle PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(browser_oracle PRIVATE test_support wordloom::models)

foreach(browser chromium firefox)
  add_test(NAME browser/${browser}
    COMMAND sh -c [[command -v node && { command -v "$0" || command -v "$0-esr"; } && test -d node_modules/playwright-core || exit 77
                    for file in tests/browser/*_test.js; do WORDLOOM_BROWSER=$0 node "$file" || exit 1; done]] ${browser}
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(browser/${browser} PROPERTIES
    SKIP_RETURN_CODE 77
    ENVIRONMENT_MODIFICATION
    "PATH=path_list_prepend:${PROJECT_BINARY_DIR}/bin;PATH=path_list_prepend:${CMAKE_CURRENT_BINARY_DIR}")
endforeach()
