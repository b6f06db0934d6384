// The vectors of the most frequent words at some of the epochs, for watching them move.
#pragma once

#include "models/model_type.hpp"

namespace models {

struct Snapshots {
  Snapshots() = default;

  /// Plans as many as fit a few megabytes, closer together at the start, where most changes.
  Snapshots(const Task& task, Index dimensions);

  bool is_due(Index epoch) const;
  void add(const nn::Tensor& word_vectors) { vectors.push_back(nn::take(word_vectors, words)); }

  std::vector<Index> words;         ///< Their ids, the most frequent first.
  std::vector<Index> epochs;        ///< From 0, before training, to the last.
  std::vector<nn::Tensor> vectors;  ///< (words, dimensions), for the epochs that have passed.
};

}  // namespace models
