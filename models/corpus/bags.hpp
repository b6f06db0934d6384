// Which rows of the input table stand for a token. A plain word is a bag of one row. With subwords
// it also has a row for each character n-gram, so "walked" shares rows with "walks" and "talked".
#pragma once

#include "models/corpus/terms.hpp"
#include "models/corpus/vocabulary.hpp"
#include "nn/core/tensor.hpp"

namespace models {

/// In characters, of which the marks < and > around a word are two.
struct NgramLengths {
  int shortest = 0;
  int longest = 0;
};

/// At a length of 3, "cat" gives "<ca", "cat" and "at>". The marks alone are no n-grams.
std::vector<std::string> ngrams_of(std::string_view word, NgramLengths lengths);

/// The n-grams that have rows. By default there are none.
struct Ngrams {
  NgramLengths lengths{};
  Vocabulary listed{};
  nn::Index buckets = 0;  ///< In place of a list: every n-gram is hashed to one, as in fastText.

  /// Lists those of two or more words: any other could say no more than its word.
  static Ngrams shared_by(const Vocabulary& words, NgramLengths lengths);

  nn::Index size() const { return listed.size() + buckets; }
  std::optional<nn::Id> find(std::string_view ngram) const;
  std::vector<nn::Id> of(std::string_view word) const;
};

/// The input table has a row for each word, then one for each n-gram, and then one for each pair of
/// words. Copies share their memory.
class Bags {
 public:
  /// A word's own row weighs `word_share`, or as much as each n-gram if that is more.
  explicit Bags(Vocabulary words = {}, Ngrams ngrams = {}, double word_share = 0);

  const Ngrams& ngrams() const { return ngrams_; }
  bool are_plain() const { return ngrams_.lengths.longest == 0; }
  nn::Index words() const { return words_.size(); }
  nn::Index rows() const { return words_.size() + ngrams_.size() + std::ssize(terms.pairs()); }

  /// The word or the pair of a row, or its n-gram in square brackets.
  std::string row_name(nn::Index row) const;

  /// Adds a token's bag to `bags`: its own row if it is a word, and then its n-grams' rows, with
  /// weights that add up to 1.
  void add(std::string_view token, nn::Entries& bags) const;

  /// Every word's bag.
  const nn::Entries& of_words() const;

  /// For each word, the weighted sum of its rows of the input table.
  nn::Tensor sums(const nn::Tensor& table) const;

  Terms terms;  ///< For a model that takes a whole text as one bag.

 private:
  void add(std::string_view token, std::optional<nn::Id> own_row, nn::Entries& bags) const;

  Vocabulary words_;
  Ngrams ngrams_;
  double word_share_;
  struct AllBags;
  std::shared_ptr<AllBags> all_;
};

}  // namespace models
