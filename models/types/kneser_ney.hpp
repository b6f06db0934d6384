// A language model made of counts: what a network has to beat.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <array>
#include <span>

#include "nn/base/index.hpp"

namespace models {

/// Interpolated Kneser-Ney smoothing (Chen and Goodman, 1998). Each count gives up a little, and
/// what they give is shared out by the model of one word less. That one counts how many different
/// words came before, not how often: "francisco" is frequent, but unlikely in a new place.
class KneserNey {
 public:
  static constexpr nn::Index highest_order = 5;

  explicit KneserNey(nn::Index vocabulary_size) : vocabulary_size_(vocabulary_size) {}

  /// An n-gram is a context and then a word. Near a sentence's start it is shorter, and its first
  /// id is -1.
  void add(std::span<const nn::Id> ngram);

  /// Of the n-gram's last word, after the others.
  double probability(std::span<const nn::Id> ngram) const;

 private:
  using Key = std::array<nn::Id, highest_order>;
  static Key key_of(std::span<const nn::Id> ids);

  struct Followers {
    nn::Index total = 0;
    nn::Index distinct = 0;
  };

  nn::Index vocabulary_size_;
  absl::flat_hash_map<Key, nn::Index> counts_;
  absl::flat_hash_map<Key, Followers> contexts_;
  // For each length, how many n-grams have a count of 1, and of 2.
  std::array<double, highest_order + 1> once_{};
  std::array<double, highest_order + 1> twice_{};
};

}  // namespace models
