#include "models/text/printed_list.hpp"

#include <unicode/unistr.h>

#include <charconv>

#include "models/io/numbers.hpp"
#include "models/io/unicode.hpp"
#include "nn/base/error.hpp"

namespace models {
namespace {

constexpr auto npos = std::string_view::npos;

// Takes a string in either kind of quotes, with Python's escapes of them.
std::optional<std::string> take_quoted(std::string_view& text) {
  std::string value;
  for (std::size_t at = 1; at < text.size(); ++at) {
    if (text[at] == text[0]) {
      text.remove_prefix(at + 1);
      return value;
    }
    // Python prints what it cannot show, such as a no-break space, as \xa0 or \u200b.
    const std::size_t digits = text.substr(at).starts_with("\\x")   ? 2
                               : text.substr(at).starts_with("\\u") ? 4
                                                                    : 0;
    const std::string_view code = text.substr(std::min(at + 2, text.size()), digits);
    if (int point = 0; digits > 0 && std::from_chars(code.begin(), code.end(), point, 16).ptr ==
                                         code.begin() + digits) {
      icu::UnicodeString(static_cast<UChar32>(point)).toUTF8String(value);
      at += 1 + digits;
      continue;
    }
    const bool is_escape = text[at] == '\\' && text.substr(at + 1, 1).find_first_of("\\'\"") == 0;
    value += text[is_escape ? ++at : at];
  }
  return std::nullopt;
}

// Leaves the list of array([1, 2], dtype=int8), or of "<StringArray>\n['a']\nLength: 1, dtype:
// str".
std::string_view unwrapped(std::string_view cell) {
  for (const std::string_view call : {"array([", "Index([", "tensor([", "list([", "frozenset({"}) {
    const std::size_t end = cell.rfind(call.back() == '[' ? ']' : '}');
    if (cell.starts_with(call) && end != npos)
      return cell.substr(0, end + 1).substr(call.size() - 1);
  }
  for (const std::string_view call : {"c(", "list("}) {  // R's.
    const bool is_list = cell.find_first_of("\",") != npos && cell.ends_with(')');
    if (cell.starts_with(call) && is_list) return cell.substr(call.size() - 1);
  }
  if (cell == "set()") return "[]";
  if (const std::size_t at = cell.find("Array>\n["); cell.starts_with('<') && at != npos)
    cell.remove_prefix(at + 7);
  for (const std::string_view footer : {"]\nLength: ", "]\nCategories ("}) {
    if (const std::size_t at = cell.find(footer); at != npos) cell = cell.substr(0, at + 1);
  }
  return cell;
}

bool are_numbers(std::string_view text) {
  while (!text.empty()) {
    const std::string_view part = text.substr(0, text.find_first_of(", \n"));
    if (!parse_number(part) && !is_missing(part) && part != "...") return false;
    text.remove_prefix(std::min(part.size() + 1, text.size()));
  }
  return true;
}

// Without quotes, an item ends at one of `bare_ends`; and there is no such item if that is empty.
std::optional<std::vector<std::string>> list_items(std::string_view rest,
                                                   std::string_view bare_ends) {
  std::vector<std::string> items;
  while (rest.find_first_not_of(", \n") != npos) {
    rest.remove_prefix(rest.find_first_not_of(", \n"));
    const bool is_wrapped = rest.starts_with("np.");  // NumPy 2 prints np.int64(7).
    if (is_wrapped) rest.remove_prefix(rest.find('(') + 1);
    const std::string_view word = rest.substr(0, rest.find_first_of(", \n"));
    refuse_ellipsis(word);
    if (rest.starts_with('\'') || rest.starts_with('"')) {
      auto item = take_quoted(rest);
      if (!item || rest.starts_with(':')) return std::nullopt;
      items.push_back(std::move(*item));
    } else if (!word.empty() && is_missing(word) && bare_ends != ",") {
      rest.remove_prefix(word.size());
    } else {
      const std::string_view item =
          rest.substr(0, rest.find_first_of(is_wrapped ? ")" : bare_ends));
      if ((bare_ends.empty() && !is_wrapped) || item.find_first_of("[]{}") != npos)
        return std::nullopt;
      if (!is_missing(item)) items.emplace_back(item);
      rest.remove_prefix(item.size());
    }
    if (is_wrapped && rest.starts_with(')')) rest.remove_prefix(1);
  }
  return items;
}

}  // namespace

void refuse_ellipsis(std::string_view item) {
  if (item != "..." && item != "\u2026") return;
  throw nn::Error(
      "the list was cut when it was saved, and \"...\" stands for its lost items: save it again "
      "after .apply(list), or as JSON Lines");
}

std::optional<std::vector<std::string>> printed_list(std::string_view cell,
                                                     bool is_likely_one_item) {
  cell = unwrapped(trim(cell));
  if (cell.find('\n') != npos && cell.find("dtype: ") != npos)
    throw nn::Error("the cell is a printed pandas Series: save it again after .apply(list)");
  const std::size_t kind = cell.empty() ? npos : std::string_view("[{(").find(cell[0]);
  if (kind == npos) return std::nullopt;
  const bool has_comma = cell.find(',') != npos;
  if (cell.ends_with("...") && has_comma) refuse_ellipsis("...");
  if (!cell.ends_with("]})"[kind]) || cell.size() < 2) return std::nullopt;

  const std::string_view inside = trim(cell.substr(1, cell.size() - 2));
  const bool is_quoted =
      inside.starts_with('\'') || inside.starts_with('"') || inside.starts_with("np.");
  const bool is_nested = inside.find_first_of("[{(") == 0 || inside.starts_with("array(");
  const bool is_numbers = are_numbers(inside);
  const bool is_tuple = cell[0] == '(';
  if (!is_quoted && !is_nested) {
    const bool has_several = has_comma || (!is_tuple && inside.find(' ') != npos);
    const bool is_clear = is_numbers && (has_several || inside.empty());
    if (!is_clear && (is_tuple || is_likely_one_item)) return std::nullopt;
  }
  const bool has_bare_words =
      !is_quoted && !is_nested && !is_tuple && (cell[0] == '{' || has_comma);
  const bool may_mix = is_quoted && has_comma;  // As {"oat milk",tea} and ['a', 7] do.
  auto items = list_items(inside, is_numbers ? ", \n" : has_bare_words || may_mix ? "," : "");
  if (!items && (is_nested || is_quoted) && (has_comma || inside.find(':') != npos))
    throw nn::Error("{:.60} is no flat list of items, such as ['a', 'b']", cell);
  return items;
}

}  // namespace models
