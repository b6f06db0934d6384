// Words as bags of character n-grams, so that "walked" shares rows with "walks" and "talked".
#pragma once

#include "models/corpus/vocabulary.hpp"
#include "nn/base/entries.hpp"

namespace models {

/// In characters, of which the marks < and > around a word are two.
struct NgramLengths {
  int shortest = 3;
  int longest = 6;
};

/// At a length of 3, "cat" gives "<ca", "cat" and "at>". The marks alone are no n-grams.
std::vector<std::string> ngrams_of(std::string_view word, NgramLengths lengths);

/// A table has a row for each word, and then one for each n-gram.
struct Subwords {
  /// A word's own row weighs `word_share`, or as much as each n-gram if that is more.
  Subwords(const Vocabulary& words, NgramLengths ngram_lengths, double word_share);

  NgramLengths lengths;
  Vocabulary ngrams;  ///< Those of two or more words: any other could say no more than its word.
  nn::Entries
      bags;  ///< For each word, its own row and then its n-grams', with weights that add to 1.
};

}  // namespace models
