// Text to tokens, by the same rules for a corpus, a stop list and a query.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "nn/io/fields.hpp"

namespace models {

/// In bytes. A longer token is dropped.
constexpr std::size_t longest_token = 1000;

enum class TokenizerKind { standard, unicode, whitespace, letters, items };

struct TokenizerOptions {
  TokenizerKind kind = TokenizerKind::standard;  ///< The key "tokenizer".
  std::optional<bool> lowercase{};
  std::string delete_characters{};
  bool drop_digits = false;
  std::optional<std::string> separator{};  ///< Between items.

  bool lowercases() const {
    return lowercase.value_or(kind != TokenizerKind::whitespace && !has_items());
  }
  bool has_items() const { return kind == TokenizerKind::items; }
  bool reads_markup() const { return kind == TokenizerKind::standard; }
  void fields(nn::Fields& fields);
};

/// Tokenizes short texts. It is copyable, and threads may share it.
class Tokenizer {
 public:
  explicit Tokenizer(const TokenizerOptions& options);

  std::vector<std::string> tokens(std::string_view utf8) const;

  /// The words to look up for a query, best first: the query as typed, then its tokens joined as
  /// a phrase. "New York" gives {"New York", "new_york"}.
  std::vector<std::string> spellings(std::string_view query) const;

  TokenizerOptions options() const;

  /// The same but that only white space splits: for what is one token already.
  Tokenizer for_lists() const;

 private:
  friend class TokenStream;
  struct Rules;
  std::shared_ptr<const Rules> rules_;
};

/// Adds an item as it is, but for the white space around it. A blank one is none.
void add_item(std::string_view item, const TokenizerOptions& options,
              std::vector<std::string>& items);

/// Adds the items that `options.separator` separates. As in CSV, one in quotes may hold it.
void split_items(std::string_view text, const TokenizerOptions& options,
                 std::vector<std::string>& items);

/// Tokenizes a text of any length that comes in parts, with bounded memory. The tokens do not
/// depend on where the parts were cut. Any markup must be gone by then.
class TokenStream {
 public:
  TokenStream(const Tokenizer& tokenizer, std::function<void(std::string_view)> on_token);
  ~TokenStream();

  void write(std::string_view utf8);

  /// Ends the last token, as white space would.
  void flush();

  /// The tokens dropped so far for holding a digit, and for their length.
  nn::Index filtered() const;
  nn::Index too_long() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace models
