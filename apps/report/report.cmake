# Builds the report's page, with its style, its scripts and d3 inside it, into wordloom::cli.
find_file(D3_SCRIPT d3.min.js PATHS /usr/share/nodejs/d3/dist REQUIRED
          DOC "d3.min.js of d3 5, from Debian's node-d3")
find_package(absl REQUIRED)

set(report ${CMAKE_CURRENT_LIST_DIR})
file(GLOB page_files CONFIGURE_DEPENDS ${report}/*.html ${report}/*.css ${report}/*.js ${report}/*.txt)
add_custom_command(OUTPUT report_page.cpp
  COMMAND ${CMAKE_COMMAND} -D D3_SCRIPT=${D3_SCRIPT} -D OUTPUT=report_page.cpp -P ${report}/embed.cmake
  DEPENDS ${page_files} ${D3_SCRIPT} ${report}/embed.cmake
  VERBATIM)
target_sources(wordloom_cli PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/report_page.cpp)
target_link_libraries(wordloom_cli PRIVATE absl::strings)
