// From a batch of one-hots back to its words.
#pragma once

#include "models/types/network.hpp"
#include "nn/train/dataset.hpp"

namespace models {

/// The id in each row, or nothing if the tensor is anything but one-hots of words and padding.
std::vector<Id> hot_ids(const nn::Tensor& tensor, Index words);

/// A batch, as words.
struct WordExamples {
  WordExamples(const nn::Batch& batch, Objective objective, Index words);

  /// For each input, an id for each of its rows, with -1 for padding. Empty unless all are
  /// one-hots.
  std::vector<std::vector<Id>> inputs;
  std::vector<Id> targets;  ///< Empty if the objective is `other`.
  Index size;
  nn::Tensor bags;  ///< In place of `inputs`, if each example is one weighted bag of terms.

  bool has_words() const { return !inputs.empty() || bags; }

  std::span<const Id> input(std::size_t which, Index example) const;

  /// The words of all of an example's inputs.
  std::vector<Id> input_words(Index example) const;

 private:
  Index words_;
};

}  // namespace models
