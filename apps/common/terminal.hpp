// Text on its way to a terminal.
#pragma once

#include <cstdio>
#include <string>
#include <string_view>
#include <vector>

namespace cli {

/// Valid UTF-8 that only prints. Control characters (line feeds too), direction overrides and
/// stray bytes become escapes such as \x1b and \u202e.
std::string printable(std::string_view text);

/// The columns that printable text takes: two for a wide character, none for a combining one.
int display_width(std::string_view text);

/// `text`, or its start and an ellipsis if it is wider than `width` columns.
std::string shortened(std::string_view text, int width);

using Table = std::vector<std::vector<std::string>>;

/// The rows as lines, with every cell made printable and the columns lined up. `alignment` has
/// 'l' or 'r' for each column; its last letter serves any further ones.
std::string aligned(const Table& rows, std::string_view alignment = "lr");

/// Whether `stream` is a terminal that may have colour and redrawing: not under NO_COLOR, and not
/// with TERM=dumb.
bool is_lively_terminal(std::FILE* stream);

}  // namespace cli
