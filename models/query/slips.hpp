// An unseen word is often a known one with a slip in it, or with one more letter of ending. Its
// n-grams alone mislead then: a slip spoils a dozen of them, and makes as many of other words.
#pragma once

#include "models/model/word_vectors.hpp"

namespace models {

class Slips {
 public:
  explicit Slips(const WordVectors& vectors);

  /// The most frequent word that is one slip away: the two are the same after each has dropped at
  /// most one character. That covers a wrong, a missing and an extra one, and a swapped pair.
  std::optional<Index> original_of(std::string_view word) const;

 private:
  std::vector<Index> rows_;  // By frequency.
  /// The hash of each shortened word, with the word's place in `rows_`. Sorted.
  std::vector<std::pair<std::size_t, Id>> entries_;
};

}  // namespace models
