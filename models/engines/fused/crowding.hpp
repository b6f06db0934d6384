// Keeps a row that is used all through a block from taking too long a step.
#pragma once

#include <array>

#include "nn/base/index.hpp"

namespace models {

/// Counts the uses of each row in a block. One by one, each step would see what the last did, and
/// stop when the row is right. Made side by side, n steps all make the same correction. So a row
/// with more than `most` uses gets the mean of its changes, times `most`.
class Crowding {
 public:
  explicit Crowding(int most) : most_(most) {}

  void clear() { uses_.fill(0); }
  void add(nn::Id row, int uses) { uses_[slot(row)] += uses; }

  /// The share of the sum of its changes that a row takes.
  float share(nn::Id row) const {
    const int uses = uses_[slot(row)];
    return uses <= most_ ? 1 : static_cast<float>(most_) / static_cast<float>(uses);
  }

 private:
  // A count for every row would not stay in the cache. The few rows of a block that share a slot
  // add too little to each other's counts to matter.
  static constexpr std::size_t slots = 8192;
  static std::size_t slot(nn::Id row) { return static_cast<std::size_t>(row) % slots; }

  std::array<int, slots> uses_{};
  int most_;
};

}  // namespace models
