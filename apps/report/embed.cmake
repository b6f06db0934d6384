# Writes OUTPUT: page.html as two C++ strings, with every file that it links to put inside it.
set(folder ${CMAKE_CURRENT_LIST_DIR})
file(READ ${folder}/page.html page)

file(READ ${folder}/page.css style)
string(REPLACE [[<link rel="stylesheet" href="page.css" />]] "<style>\n${style}</style>" page "${page}")

# d3 comes first, and its licence with it.
file(READ ${folder}/d3/LICENSE licence)
set(notice "/*\n${licence}*/\n")
string(REGEX MATCHALL [[<script src="[^"]+"></script>]] tags "${page}")
foreach(tag IN LISTS tags)
  string(REGEX REPLACE [[.*"(.+)".*]] [[\1]] name "${tag}")
  file(READ ${folder}/${name} script)
  string(PREPEND script "${notice}")
  set(notice "")
  string(REPLACE "${tag}" "<script>\n${script}</script>" page "${page}")
endforeach()

set(opening [[<script id="data" type="application/json">]])
string(REPLACE "${opening}" "${opening})page\"sv;\nextern const auto page_end = R\"page(" page "${page}")
file(WRITE ${OUTPUT} "#include <string_view>
using namespace std::string_view_literals;
namespace cli {
extern const auto page_start = R\"page(${page})page\"sv;
}
")
