# Builds the report's page, with its style, its scripts and d3 inside it, into wordloom::cli.
set(report ${CMAKE_CURRENT_LIST_DIR})
file(GLOB page_files CONFIGURE_DEPENDS ${report}/*.html ${report}/*.css ${report}/*.js ${report}/d3/*)
add_custom_command(OUTPUT report_page.cpp
  COMMAND ${CMAKE_COMMAND} -D OUTPUT=report_page.cpp -P ${report}/embed.cmake
  DEPENDS ${page_files} ${report}/embed.cmake
  VERBATIM)
target_sources(wordloom_cli PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/report_page.cpp)
target_link_libraries(wordloom_cli PRIVATE absl::strings)
