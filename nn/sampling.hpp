// Two ways to turn "which of all these classes?" into a few yes-or-no questions.
#pragma once

#include <span>
#include <vector>

#include "nn/index.hpp"
#include "nn/random.hpp"

namespace nn {

/// Draws classes in proportion to count^exponent, in constant time (Walker's alias method).
class NoiseTable {
 public:
  NoiseTable(std::span<const float> counts, double exponent);

  Id draw(Random& random) const {
    const std::uint64_t bits = random.bits();
    const auto slot = static_cast<Id>((bits >> 32) * slots_.size() >> 32);
    const auto [threshold, alias] = slots_[slot];
    // A mask in place of a branch, which the processor could not predict.
    return alias ^ ((slot ^ alias) & -Id{static_cast<std::uint32_t>(bits) < threshold});
  }

 private:
  struct Slot {
    std::uint32_t threshold;
    Id alias;
  };
  std::vector<Slot> slots_;
};

/// A binary tree with the classes as its leaves, and short paths to the frequent ones.
class HuffmanTree {
 public:
  /// An inner node, and the way taken there: +1 or -1. The root is node 0.
  struct Turn {
    Id node;
    float sign;
  };

  explicit HuffmanTree(std::span<const float> counts);

  /// The turns that lead to a class, from the leaf up to the root.
  std::span<const Turn> path(Id leaf) const {
    return {turns_.data() + starts_[leaf], turns_.data() + starts_[leaf + 1]};
  }

 private:
  std::vector<Turn> turns_;
  std::vector<Index> starts_{0};
};

}  // namespace nn
