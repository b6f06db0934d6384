// The vectors of the most frequent words at some of the epochs, for watching them move.
#pragma once

#include "models/types/network.hpp"
#include "nn/io/safetensors.hpp"

namespace models {

class Snapshots {
 public:
  explicit Snapshots(const Task& task);

  /// The first is due at once. Then come as many as fit a few megabytes, closer together at the
  /// start, where most changes, and always the last epoch's.
  bool is_due(Index epoch) const;

  /// `rows` has the vectors of `words`.
  void add(Index epoch, const nn::Tensor& rows);

  void save(nn::Safetensors& checkpoint) const;
  void load(const nn::Safetensors& checkpoint);

  std::vector<Index> words;         ///< Their ids, the most frequent first.
  std::vector<Index> epochs;        ///< Those taken so far; 0 is before training.
  std::vector<nn::Tensor> vectors;  ///< (words, dimensions), for each of those.

 private:
  Index last_epoch_;
};

}  // namespace models
