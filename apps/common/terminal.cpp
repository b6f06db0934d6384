#include "apps/common/terminal.hpp"

#include <fmt/format.h>
#include <unicode/uchar.h>
#include <unicode/utf8.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

namespace cli {
namespace {

// A code point and its bytes. The code is negative where they are not UTF-8.
struct Character {
  UChar32 code;
  std::string_view bytes;
};

Character take_character(std::string_view& text) {
  UChar32 code = 0;
  std::size_t size = 0;
  U8_NEXT(reinterpret_cast<const std::uint8_t*>(text.data()), size, text.size(), code);
  const Character character{code, text.substr(0, size)};
  text.remove_prefix(size);
  return character;
}

bool only_prints(UChar32 code) {
  constexpr auto controls = U_GC_CC_MASK | U_GC_ZL_MASK | U_GC_ZP_MASK;
  return (U_GET_GC_MASK(code) & controls) == 0 && !U_IS_UNICODE_NONCHAR(code) &&
         u_hasBinaryProperty(code, UCHAR_BIDI_CONTROL) == 0;
}

int columns(UChar32 code) {
  if ((U_GET_GC_MASK(code) & (U_GC_MN_MASK | U_GC_ME_MASK | U_GC_CF_MASK)) != 0) return 0;
  const auto width = u_getIntPropertyValue(code, UCHAR_EAST_ASIAN_WIDTH);
  return width == U_EA_WIDE || width == U_EA_FULLWIDTH ? 2 : 1;
}

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const auto [code, bytes] = take_character(text);
    if (code >= 0 && only_prints(code)) {
      result += bytes;
    } else if (code >= 0x80) {
      result += fmt::format("\\u{:04x}", code);
    } else {
      for (const unsigned char byte : bytes) result += fmt::format("\\x{:02x}", byte);
    }
  }
  return result;
}

int display_width(std::string_view text) {
  int width = 0;
  while (!text.empty()) width += columns(take_character(text).code);
  return width;
}

std::string shortened(std::string_view text, int width) {
  if (display_width(text) <= width) return std::string(text);
  std::string start;
  while (!text.empty()) {
    const auto [code, bytes] = take_character(text);
    width -= columns(code);
    if (width < 1) break;
    start += bytes;
  }
  return start + "…";
}

std::string aligned(const Table& rows, std::string_view alignment) {
  std::vector<int> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) {
      widths[i] = std::max(widths[i], display_width(printable(row[i])));
    }
  }
  std::string lines;
  for (const auto& row : rows) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string cell = printable(row[i]);
      const std::string gap(widths[i] - display_width(cell), ' ');
      const bool right = alignment[std::min(i, alignment.size() - 1)] == 'r';
      line.append(right ? gap + cell : cell + gap).append("  ");
    }
    lines.append(line, 0, line.find_last_not_of(' ') + 1) += '\n';
  }
  return lines;
}

bool is_lively_terminal(std::FILE* stream) {
  return isatty(fileno(stream)) != 0 && environment("NO_COLOR").empty() &&
         environment("TERM") != "dumb";
}

}  // namespace cli
