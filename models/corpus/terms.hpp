// A whole text as one row of numbers, with a place for each term: a word, or two words in a row.
//
//     value = (1 + ln count) x the term's weight, and then the row is scaled to length 1
//
// The weight is large for a term that few texts have (TF-IDF), and for one whose texts have other
// labels than texts in general.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "models/corpus/vocabulary.hpp"
#include "nn/core/tensor.hpp"

namespace models {

class Corpus;

/// The ids of each text's words.
using Texts = std::vector<std::vector<Id>>;

class Terms {
 public:
  /// A pair's first id is in the high half, and its second in the low one.
  using Pair = Index;

  Terms() = default;
  Terms(Index words, std::vector<Pair> pairs);

  /// The corpus's words, and up to so many of the pairs that two or more of its texts have.
  static Terms of(const Corpus& corpus, Index most_pairs);

  /// Sets the weights from the corpus's first texts, so that held-out labels play no part.
  void weigh(const Corpus& corpus, Index texts);

  /// A sparse row for each text. The words' columns come first, and then the pairs'.
  nn::Tensor bags(const Texts& texts) const;

  std::span<const Pair> pairs() const;

  std::vector<float> weights;  ///< Of each term. A model without terms has none.

 private:
  nn::Entries counts(const Texts& texts) const;

  struct PairTable;
  Index words_ = 0;
  std::shared_ptr<const PairTable> pairs_;
};

}  // namespace models
