// What the text pipeline asks of ICU, on UTF-8. ICU's lengths are 32-bit: pass short texts.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace models {

/// Removes the first character of `text` and returns it; U+FFFD for an invalid byte.
char32_t take_character(std::string_view& text);

/// The whole characters within the first `most_bytes`.
std::string_view whole_characters(std::string_view text, std::size_t most_bytes);

/// White space of any script, control characters, and the spaces of no width.
bool is_space(char32_t character);
bool is_digit(char32_t character);

/// A letter, a number or a combining mark.
bool is_word_part(char32_t character);

std::string_view trim(std::string_view text);
inline bool is_filled(std::string_view text) { return !trim(text).empty(); }

/// One spelling for what looks the same: accents composed, apostrophes straight, and no soft
/// hyphens or direction marks. Lower-casing keeps the spelling, such as a sharp s.
std::string normalize(std::string_view text, bool lowercase);

/// Finds words or sentences by the Unicode rules. It loads them on first use.
class Breaker {
 public:
  Breaker();
  ~Breaker();

  /// The words and numbers, without spaces, punctuation and symbols.
  const std::vector<std::string_view>& words(std::string_view text);

  /// The whole text, in sentences. Common English abbreviations do not end one.
  const std::vector<std::string_view>& sentences(std::string_view text);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace models
