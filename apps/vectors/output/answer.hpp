// A command's result, for people and for programs; and what `vectors` says on the side.
#pragma once

#include <nlohmann/json.hpp>

#include "apps/common/program.hpp"
#include "apps/common/terminal.hpp"
#include "models/query/lexicon.hpp"
#include "nn/base/error.hpp"
#include "nn/io/fields.hpp"

namespace cli {

using nn::Index;
using nn::Json;
using nn::with_commas;

struct Answer {
  std::string text{};
  nn::Json json{};

  /// The JSON is one line of ASCII, so no word in it can act on a terminal.
  std::string rendered(bool as_json) const {
    return as_json ? json.dump(-1, ' ', true, nn::Json::error_handler_t::replace) + "\n" : text;
  }

  void print(bool as_json) const { cli::print(rendered(as_json)); }
};

/// One line of an answer, made printable.
template <class... Args>
std::string text_line(fmt::format_string<Args...> format, Args&&... args) {
  return printable(fmt::format(format, std::forward<Args>(args)...)) + "\n";
}

/// A cosine or a correlation in a table.
inline std::string four_places(double value) {
  return std::isnan(value) ? "n/a" : fmt::format("{:.4f}", value);
}

inline std::string percent(double share) {
  return std::isnan(share) ? "n/a" : fmt::format("{:.2f}%", 100 * share);
}

/// Prints "vectors: message" on stderr.
inline void notice(std::string_view message) {
  std::fputs(("vectors: " + printable(message) + "\n").c_str(), stderr);
}

/// Says which words were built from n-grams, or left out of sentences.
inline void tell_notes(const models::Lexicon::Notes& notes) {
  if (!notes.built.empty())
    notice("built from n-grams, having never seen: " +
           shortened(printable(nn::join(notes.built)), 200));
  if (!notes.unknown.empty()) notice("left out the unknown words " + nn::join(notes.unknown));
}

}  // namespace cli
