// Two ways to turn "which of all these classes?" into a few binary decisions.
#pragma once

#include <span>
#include <vector>

#include "nn/base/index.hpp"
#include "nn/core/random.hpp"

namespace nn {

/// Draws classes in proportion to count^exponent, in constant time (Walker's alias method).
class NoiseTable {
 public:
  NoiseTable(std::span<const float> counts, double exponent);

  std::vector<Id> draw(Index count, Random random) const;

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
