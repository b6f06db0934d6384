// From a chunk of the corpus to the kernel's steps.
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

  /// How often an epoch is expected to train each row of the two tables.
  struct Uses {
    std::vector<double> input;
    std::vector<double> output;
  };
  Uses uses() const;

  /// The random stream from which a plan draws its negative samples.
  nn::Random noise_stream(Range range, Index epoch) const {
    return random_.fork(config_.earlier_epochs + epoch).fork(range.first);
  }

 private:
  void add_paths(Plan& plan) const;
  void add_samples(Plan& plan, nn::Random random) const;

  const Corpus& corpus_;
  const TrainingConfig& config_;
  WindowGenerator generator_;
  int negatives_;
  bool averages_;
  int windows_per_block_;
  Index steps_a_draw_;
  std::optional<nn::NoiseTable> noise_;
  std::optional<nn::HuffmanTree> tree_;
  nn::Random random_;
};

}  // namespace models
