// From a stretch of the corpus to the kernel's steps.
#pragma once

#include <optional>

#include "models/model_type.hpp"
#include "models/sampled/kernel.hpp"
#include "nn/sampling.hpp"

namespace models {

class Planner {
 public:
  /// `counts` are those of the model's output layer, so that both engines ask the same questions.
  Planner(const Task& task, std::span<const float> counts);

  /// Depends on nothing but its arguments and the seed. Threads may share a planner.
  Plan plan(Range range, Index epoch) const;

 private:
  WindowGenerator generator_;
  int negatives_;
  bool reuses_noise_;
  std::optional<nn::NoiseTable> noise_;
  std::optional<nn::HuffmanTree> tree_;
  nn::Random random_;
};

}  // namespace models
