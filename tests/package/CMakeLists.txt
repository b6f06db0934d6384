# A sanitized library runs only in a sanitized program, and these projects are built as a user's.
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize" OR NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

foreach(check IN ITEMS installed deb fetched)
  add_test(NAME package/${check}
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check.sh ${check} ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
  set_tests_properties(package/${check} PROPERTIES
    SKIP_RETURN_CODE 77
    ENVIRONMENT "CXX=${CMAKE_CXX_COMPILER};CMAKE_CXX_COMPILER_LAUNCHER=${CMAKE_CXX_COMPILER_LAUNCHER}")
endforeach()

# Both write install_manifest.txt into the build folder.
set_tests_properties(package/installed package/deb PROPERTIES RESOURCE_LOCK install)
set_tests_properties(package/fetched PROPERTIES LABELS rebuilds)
