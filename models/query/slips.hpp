// An unseen word is often a known one with a slip in it, or with one more letter of ending. Its
// n-grams alone mislead then: a slip spoils a dozen of them, and makes as many of other words.
#pragma once

#include "models/model/word_vectors.hpp"

namespace models {

class Slips {
 public:
  explicit Slips(const WordVectors& vectors);

  /// The most frequent word that is one slip away: a wrong, a missing or an extra character, or a
  /// swapped pair.
  std::optional<Index> original_of(std::string_view word) const;

 private:
  /// Words that are one slip apart are the same after each has dropped at most one character. An
  /// entry is the hash of such a shortened word, and the word's place in `rows_`.
  using Entry = std::pair<std::size_t, Id>;

  WordVectors vectors_;
  std::vector<Index> rows_;     // By frequency.
  std::vector<Entry> entries_;  // Sorted.
};

}  // namespace models
