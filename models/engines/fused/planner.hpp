// From a stretch of the corpus to the kernel's steps.
#pragma once

#include <optional>

#include "models/engines/fused/kernel.hpp"
#include "models/types/registry.hpp"
#include "nn/core/sampling.hpp"

namespace models {

class Planner {
 public:
  Planner(const Task& task, FusedRecipe recipe);

  /// Depends on nothing but its arguments and the seed. Threads may share a planner.
  Plan plan(Range range, Index epoch) const;

  /// The random stream from which a plan draws its negative samples.
  nn::Random noise_stream(Range range, Index epoch) const {
    return random_.fork(epoch).fork(range.first);
  }

 private:
  WindowGenerator generator_;
  int negatives_;
  bool reuses_noise_;
  std::optional<nn::NoiseTable> noise_;
  std::optional<nn::HuffmanTree> tree_;
  nn::Random random_;
};

}  // namespace models
