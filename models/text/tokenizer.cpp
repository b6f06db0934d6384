// Text is cut at ASCII white space into pieces. Most pieces are a token as they stand; the others
// are cleaned and split, and only what is left in doubt goes to ICU.
#include "models/text/tokenizer.hpp"

#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include <array>
#include <utility>

#include "models/io/numbers.hpp"
#include "models/io/table.hpp"
#include "models/io/unicode.hpp"
#include "models/text/markup.hpp"
#include "models/text/plain_words.hpp"
#include "models/text/web_tokens.hpp"
#include "nn/base/error.hpp"

namespace models {
namespace {

// A longer piece, such as a line of Chinese, is taken this many bytes at a time.
constexpr std::size_t longest_piece = 1 << 14;

bool is_blank(char byte) { return static_cast<unsigned char>(byte) <= ' '; }
bool is_ascii(char byte) { return static_cast<unsigned char>(byte) < 0x80; }
bool is_upper(char32_t c) { return c >= 'A' && c <= 'Z'; }
bool is_letter(char32_t c) { return is_upper(c) || (c >= 'a' && c <= 'z'); }
bool is_alphanumeric(char32_t c) { return is_letter(c) || (c >= '0' && c <= '9'); }

bool has_digit(std::string_view text) {
  while (!text.empty()) {
    if (is_digit(take_character(text))) return true;
  }
  return false;
}

// Calls `visit` with each longest run of characters for which `belongs` holds.
void for_each_run(std::string_view text, const auto& belongs, const auto& visit) {
  const char* first = text.data();
  while (!text.empty()) {
    const char* here = text.data();
    if (belongs(take_character(text))) continue;
    if (first != here) visit(std::string_view(first, here));
    first = text.data();
  }
  if (first != text.data()) visit(std::string_view(first, text.data() - first));
}

}  // namespace

struct Tokenizer::Rules {
  explicit Rules(const TokenizerOptions& chosen)
      : options(chosen),
        lowercase(chosen.lowercases()),
        alters(chosen.kind != TokenizerKind::whitespace || lowercase ||
               !chosen.delete_characters.empty()) {
    const std::string characters = normalize(chosen.delete_characters, lowercase);
    for (std::string_view rest = characters; !rest.empty();) {
      if (const char32_t c = take_character(rest); !is_space(c)) deleted += c;
    }
    std::ranges::sort(deleted);
    for (char32_t c = '!'; c <= '~'; ++c) {
      const bool in_token =
          chosen.kind == TokenizerKind::whitespace ||
          (chosen.kind == TokenizerKind::letters ? is_letter : is_alphanumeric)(c);
      plain[c] = in_token && !deletes(c) && !(lowercase && is_upper(c)) &&
                 !(chosen.drop_digits && is_digit(c));
    }
  }

  bool deletes(char32_t c) const { return std::ranges::binary_search(deleted, c); }

  // Whether a long piece may be cut after this character without cutting a token.
  bool separates(char32_t c) const {
    if (options.kind == TokenizerKind::whitespace) return is_space(c);
    constexpr std::u32string_view inside_words = U"'._\u2019\u00ad\u200c\u200d";
    return !is_word_part(c) && !deletes(c) && inside_words.find(c) == std::u32string_view::npos;
  }

  TokenizerOptions options;
  bool lowercase;
  bool alters;
  std::u32string deleted;
  std::array<bool, 256> plain{};  // A piece of only these bytes is a token as it stands.
};

class TokenStream::State {
 public:
  State(const Tokenizer& tokenizer, std::function<void(std::string_view)> on_token)
      : rules_(tokenizer.rules_), on_token_(std::move(on_token)) {}

  void write(std::string_view text) {
    const char* at = text.data();
    const char* const end = at + text.size();
    const auto& plain = rules_->plain;
    while (at != end) {
      const char* const first = at;
      while (at != end && plain[static_cast<unsigned char>(*at)]) ++at;
      const char* const plain_end = at;
      while (at != end && !is_blank(*at)) ++at;
      const std::string_view piece(first, at);
      if (at == end) return hold(piece);
      if (at++ == plain_end && held_.empty() && piece.size() <= longest_token) {
        if (!piece.empty()) on_token_(piece);
      } else if (held_.empty() && piece.size() <= longest_piece) {
        split(piece);
      } else {
        hold(piece);
        flush();
      }
    }
  }

  void flush() {
    if (!held_.empty()) split(held_);
    held_.clear();
  }

  nn::Index filtered = 0;
  nn::Index too_long = 0;

 private:
  void hold(std::string_view part) {
    held_ += part;
    std::string_view rest = held_;
    while (rest.size() > longest_piece) rest.remove_prefix(split_front(rest));
    held_.erase(0, held_.size() - rest.size());
  }

  // Tokenizes the start of a long piece, and returns how many bytes are done with.
  std::size_t split_front(std::string_view piece) {
    const std::string_view front = whole_characters(piece, longest_piece);
    std::size_t cut = 0;
    for (std::string_view rest = front; !rest.empty();) {
      if (rules_->separates(take_character(rest))) cut = front.size() - rest.size();
    }
    split(cut > 0 ? front.substr(0, cut) : front);
    if (cut > 0 || !last_was_too_long_) return cut > 0 ? cut : front.size();
    // Step back, so that the rest of this token is too long as well, and is not counted again.
    in_long_token_ = true;
    return whole_characters(front, front.size() - 2 * longest_token).size();
  }

  std::string_view clean(std::string_view piece) {
    if (!rules_->alters) return piece;
    if (std::ranges::all_of(piece, is_ascii)) {
      cleaned_ = piece;
      for (char& c : cleaned_) c += rules_->lowercase && is_upper(c) ? 'a' - 'A' : 0;
    } else {
      cleaned_ = piece;
      if (rules_->options.kind == TokenizerKind::standard) {
        // Lower-casing would give the Turkish capital a second dot.
        absl::StrReplaceAll(
            {{"\u0130", rules_->lowercase ? "I" : "\u0130"}, {"\u2010", "-"}, {"\u2011", "-"}},
            &cleaned_);
      }
      cleaned_ = normalize(cleaned_, rules_->lowercase);
    }
    if (rules_->deleted.empty()) return cleaned_;
    remaining_.clear();
    for_each_run(
        cleaned_, [&](char32_t c) { return !rules_->deletes(c); },
        [&](std::string_view run) { remaining_ += run; });
    return remaining_;
  }

  void split(std::string_view piece) {
    last_was_too_long_ = false;
    const auto emit = [this](std::string_view token) { filter(token); };
    const TokenizerKind kind = rules_->options.kind;
    if (kind == TokenizerKind::whitespace) {
      for_each_run(clean(piece), std::not_fn(is_space), emit);
    } else if (kind == TokenizerKind::letters) {
      for_each_run(clean(piece), is_letter, emit);
    } else if (rules_->deleted.empty() && split_plain_words(piece, rules_->lowercase, cleaned_)) {
      for (std::string_view rest = cleaned_; !rest.empty();) {
        const std::size_t size = rest.find(' ');
        filter(rest.substr(0, size));
        rest.remove_prefix(size + 1);
      }
    } else {
      for_each_run(clean(piece), std::not_fn(is_space),
                   [this](std::string_view run) { split_run(run); });
    }
    in_long_token_ = false;
  }

  void split_run(std::string_view text) {
    const bool is_standard = rules_->options.kind == TokenizerKind::standard;
    while (!text.empty()) {
      const std::string_view token = is_standard ? find_web_token(text) : text.substr(text.size());
      // ICU's releases disagree on whether "@", colons, and the vertical forms of "," and ";" split
      // a word.
      constexpr std::u32string_view disputed = U"@:\uff1a\ufe55\ufe13\ufe10\ufe14";
      for_each_run(
          {text.begin(), token.begin()},
          [&](char32_t c) { return disputed.find(c) == std::u32string_view::npos; },
          [this](std::string_view run) { split_words(run); });
      filter(token);
      text = {token.end(), text.end()};
    }
  }

  void split_words(std::string_view text) {
    const auto is_mark = [](char byte) { return is_ascii(byte) && !is_alphanumeric(byte); };
    while (!text.empty() && is_mark(text.front())) text.remove_prefix(1);
    while (!text.empty() && is_mark(text.back())) text.remove_suffix(1);
    if (std::ranges::all_of(text, is_alphanumeric)) return filter(text);
    for (std::string_view word : breaker_.words(text)) {
      // To ICU, the underscores that mark _italics_ in plain text are part of the word.
      while (word.starts_with('_')) word.remove_prefix(1);
      while (word.ends_with('_')) word.remove_suffix(1);
      filter(word);
    }
  }

  void filter(std::string_view token) {
    if (token.empty()) return;
    last_was_too_long_ = token.size() > longest_token;
    if (std::exchange(in_long_token_, false)) return;
    if (last_was_too_long_) {
      ++too_long;
    } else if (rules_->options.drop_digits && has_digit(token)) {
      ++filtered;
    } else {
      on_token_(token);
    }
  }

  std::shared_ptr<const Tokenizer::Rules> rules_;
  std::function<void(std::string_view)> on_token_;
  Breaker breaker_;
  std::string held_;  // The piece that the text so far ends in.
  std::string cleaned_;
  std::string remaining_;
  bool last_was_too_long_ = false;
  bool in_long_token_ = false;
};

TokenStream::TokenStream(const Tokenizer& tokenizer, std::function<void(std::string_view)> on_token)
    : state_(std::make_unique<State>(tokenizer, std::move(on_token))) {}

TokenStream::~TokenStream() = default;
void TokenStream::write(std::string_view utf8) { state_->write(utf8); }
void TokenStream::flush() { state_->flush(); }
nn::Index TokenStream::filtered() const { return state_->filtered; }
nn::Index TokenStream::too_long() const { return state_->too_long; }

void add_item(std::string_view item, const TokenizerOptions& options,
              std::vector<std::string>& items) {
  item = trim(item);
  if (item.empty()) return;
  items.push_back(options.lowercases() ? normalize(plain_id(item), true) : plain_id(item));
}

void split_items(std::string_view text, const TokenizerOptions& options,
                 std::vector<std::string>& items) {
  if (!options.separator) return add_item(text, options, items);
  const std::string& separator = *options.separator;
  const std::vector<std::string> parts = separator.size() == 1
                                             ? split_line(text, separator[0])
                                             : absl::StrSplit(std::string(text), separator);
  for (const std::string& part : parts) add_item(part, options, items);
}

Tokenizer::Tokenizer(const TokenizerOptions& options) : rules_(std::make_shared<Rules>(options)) {}

TokenizerOptions Tokenizer::options() const { return rules_->options; }

Tokenizer Tokenizer::for_lists() const {
  TokenizerOptions options = rules_->options;
  options.lowercase = rules_->lowercase;
  options.kind = TokenizerKind::whitespace;
  return Tokenizer(options);
}

std::vector<std::string> Tokenizer::tokens(std::string_view utf8) const {
  std::vector<std::string> found;
  if (rules_->options.has_items()) {
    // Whatever the corpus had, a typed list may have tabs.
    TokenizerOptions options = rules_->options;
    if (utf8.find('\t') != std::string_view::npos) options.separator = "\t";
    split_items(utf8, options, found);
    return found;
  }
  TokenStream stream(*this, [&](std::string_view token) { found.emplace_back(token); });
  MarkupFilter markup([&](std::string_view text) { stream.write(text); });
  rules_->options.reads_markup() ? markup.write(utf8) : stream.write(utf8);
  markup.flush();
  stream.flush();
  return found;
}

std::vector<std::string> Tokenizer::spellings(std::string_view query) const {
  std::vector<std::string> found{std::string(query)};
  if (rules_->options.has_items()) {
    add_item(query, rules_->options, found);
    return found;
  }
  std::string spaced(query);  // The underscore may be among the deleted characters.
  std::ranges::replace(spaced, '_', ' ');
  for (const auto& word : {nn::join(for_lists().tokens(query), "_"), nn::join(tokens(query), "_"),
                           nn::join(tokens(spaced), "_")}) {
    if (!word.empty() && std::ranges::count(found, word) == 0) found.push_back(word);
  }
  return found;
}

}  // namespace models
