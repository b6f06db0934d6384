// What the libraries throw, and help with its wording. A kind of error is a class derived from it.
#pragma once

#include <fmt/format.h>

#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace nn {

/// A failure told in one sentence: `throw Error("{} needs {} rows", name, rows)`.
class Error : public std::runtime_error {
 public:
  template <class... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}

  /// Says where it happened, before what happened. A plain `throw;` then keeps the error's kind.
  void add_context(std::string_view place) { *this = Error("{}: {}", place, what()); }
};

/// A file ends too soon, as after a download that broke off.
struct CutShort : Error {
  using Error::Error;
};

/// Up to `count` candidates, the fewest edits away from `word` first.
std::vector<std::string> nearest_spellings(std::string_view word,
                                           std::span<const std::string_view> candidates,
                                           std::size_t count);

/// `; did you mean "x"?` for the nearest candidate, or nothing if there are none.
std::string did_you_mean(std::string_view word, const std::vector<std::string>& candidates);

/// The keys of a map, to offer as choices.
template <class Map>
std::vector<std::string> names_in(const Map& map) {
  std::vector<std::string> names;
  names.reserve(map.size());
  for (const auto& [name, value] : map) names.push_back(name);
  return names;
}

/// What a map has under a name. The error calls it a `kind`, and offers the nearest name.
template <class Map>
const auto& find_named(const Map& map, const std::string& name, std::string_view kind) {
  if (const auto found = map.find(name); found != map.end()) return found->second;
  throw Error("there is no {} \"{}\"{}", kind, name, did_you_mean(name, names_in(map)));
}

/// The text as one word for a shell: in quotes, if it needs them.
std::string shell_word(std::string_view text);

/// "a, b, c"
std::string join(const std::vector<std::string>& parts, std::string_view separator = ", ");

/// 1234567 as "1,234,567".
std::string with_commas(long long number);

}  // namespace nn
