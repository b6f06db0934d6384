#include "models/text/web_tokens.hpp"

#include <absl/strings/match.h>
#include <unicode/uchar.h>

#include <algorithm>

#include "models/io/unicode.hpp"

namespace models {
namespace {

// Each of the functions below returns how many bytes at the start of `text` are its kind of token.
using Text = std::string_view;

char32_t first(Text text) { return text.empty() ? 0 : take_character(text); }

std::size_t run(Text text, const auto& belongs) {
  Text rest = text;
  while (!rest.empty() && belongs(first(rest))) take_character(rest);
  return text.size() - rest.size();
}

bool is_one_of(char32_t c, std::u32string_view characters) {
  return characters.find(c) != Text::npos;
}

bool starts_like(Text text, Text start) {
  return absl::StartsWithIgnoreCase({text.data(), text.size()}, {start.data(), start.size()});
}

// Chinese and Japanese have no spaces, so their characters end a word of another script.
bool is_spaced(char32_t c) { return c < 0x2e80 && is_word_part(c); }
bool is_in_name(char32_t c) { return c == '_' || is_spaced(c); }

// Names with dots between them, and none after.
std::size_t host(Text text) {
  std::size_t size = run(text, [](char32_t c) { return is_spaced(c) || c == '-' || c == '.'; });
  size = std::min(size, text.substr(0, size).find(".."));
  while (size > 0 && is_one_of(text[size - 1], U".-")) --size;
  return text.substr(0, size).find('.') == Text::npos ? 0 : size;
}

bool starts_link(Text text) {
  if (starts_like(text, "www.") && host(text) > 4) return true;
  for (const Text scheme : {"http://", "https://", "ftp://"}) {
    if (starts_like(text, scheme)) return text.size() > scheme.size();
  }
  const Text name = text.substr(0, host(text));
  return !name.empty() && text.substr(name.size()).starts_with('/') &&
         std::ranges::any_of(std::initializer_list<Text>{".com", ".org", ".net", ".edu", ".gov",
                                                         ".io", ".co", ".ly"},
                             [&](Text ending) { return name.ends_with(ending); });
}

// The punctuation of the sentence around a link is not part of it.
std::size_t link(Text text) {
  if (!starts_link(text)) return 0;
  int depth = 0;
  std::size_t size = run(text, [&](char32_t c) {
    depth += is_one_of(c, U"([") ? 1 : is_one_of(c, U")]") ? -1 : 0;
    return depth >= 0 && (c < 0x80 ? !is_one_of(c, U"<>\"{}|\\") : is_spaced(c));
  });
  while (is_one_of(text[size - 1], U".,;:!?'*(")) --size;
  return size;
}

std::size_t address(Text text) {
  constexpr std::size_t longest_name = 64;
  const std::size_t name = run(text.substr(0, longest_name),
                               [](char32_t c) { return is_in_name(c) || is_one_of(c, U".+-%"); });
  if (!text.substr(name).starts_with('@')) return 0;
  const std::size_t domain = host(text.substr(name + 1));
  return domain > 0 && !is_digit(text[name + domain]) ? name + 1 + domain : 0;
}

// "#1" is a number.
std::size_t hashtag_or_mention(Text text) {
  const Text name =
      text.substr(1, run(text.substr(1), [&](char32_t c) {
                    return is_in_name(c) || (text[0] == '#' && is_word_part(c) && c != 0xfe0f);
                  }));
  return run(name, is_digit) < name.size() && name != "\u20e3" ? 1 + name.size() : 0;
}

// C++, C#, IL-2 and GPT-3.5.
std::size_t technical_name(Text text) {
  Text rest = text;
  char32_t last = 0;
  while (is_spaced(first(rest))) last = take_character(rest);
  const std::size_t stem = text.size() - rest.size();
  if (!u_isalpha(static_cast<UChar32>(last))) return 0;
  if (rest.starts_with('-') && is_digit(first(rest.substr(1)))) {
    do {
      rest.remove_prefix(1 + run(rest.substr(1), is_spaced));
    } while (rest.starts_with('.') && is_digit(first(rest.substr(1))));
    return text.size() - rest.size();
  }
  const std::size_t sign = rest.starts_with("++") ? 2 : stem == 1 && rest.starts_with('#') ? 1 : 0;
  const std::size_t version = run(rest.substr(sign), is_digit);
  return sign > 0 && !is_spaced(first(rest.substr(sign + version))) ? stem + sign + version : 0;
}

// With its skin tone and all that is joined to it. A flag is two letters of a special alphabet.
std::size_t emoji(Text text) {
  const auto has = [](char32_t c, UProperty property) {
    return u_hasBinaryProperty(static_cast<UChar32>(c), property) != 0;
  };
  Text rest = text;
  const char32_t c = take_character(rest);
  if (c < 0x80 && first(rest) < 0x80) return 0;
  if (has(c, UCHAR_REGIONAL_INDICATOR)) return has(first(rest), UCHAR_REGIONAL_INDICATOR) ? 8 : 4;
  // Digits, arrows and the copyright sign are pictures only if a mark after them says so.
  const bool is_marked = has(c, UCHAR_EMOJI) && is_one_of(first(rest), U"\ufe0f\u20e3");
  if (!is_marked && (c < 0x2300 || !has(c, UCHAR_EXTENDED_PICTOGRAPHIC))) return 0;
  while (true) {
    rest.remove_prefix(run(rest, [&](char32_t mark) {
      return is_one_of(mark, U"\ufe0f\u20e3") || has(mark, UCHAR_EMOJI_MODIFIER) ||
             (mark >= 0xe0020 && mark <= 0xe007f);
    }));
    if (!rest.starts_with("\u200d") || !has(first(rest.substr(3)), UCHAR_EXTENDED_PICTOGRAPHIC))
      break;
    rest.remove_prefix(3);
    take_character(rest);
  }
  return text.size() - rest.size();
}

std::size_t web_token(Text text, char32_t before) {
  if (const std::size_t size = emoji(text)) return size;
  if (is_spaced(before)) return 0;
  if (text[0] == '#' || text[0] == '@') return hashtag_or_mention(text);
  if (before != '.' && starts_like(text, ".net")) return is_spaced(first(text.substr(4))) ? 0 : 4;
  if (!is_spaced(first(text))) return 0;
  for (const auto kind : {link, address, technical_name}) {
    if (const std::size_t size = kind(text)) return size;
  }
  return 0;
}

}  // namespace

std::string_view find_web_token(std::string_view text) {
  for (char32_t before = 0; !text.empty(); before = take_character(text)) {
    if (const std::size_t size = web_token(text, before)) return text.substr(0, size);
  }
  return text;
}

}  // namespace models
