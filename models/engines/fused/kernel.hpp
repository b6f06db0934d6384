// word2vec's update: the one loop that every mode and both outputs run.
#pragma once

#include "models/engines/fused/plan.hpp"

namespace models {

/// Rows are padded with zeros to whole cache lines, which are whole vectors on every processor.
constexpr Index padded(Index width) { return nn::divide_up(width, 16) * 16; }

struct ScaledTable {
  float* values;
  const float* rate_scales = nullptr;  ///< Each row's share of the learning rate, if not all are 1.

  float rate_scale(Index row) const { return rate_scales == nullptr ? 1 : rate_scales[row]; }
};

struct Tables {
  ScaledTable input;
  ScaledTable output;
  Index width;  ///< Without the padding.
};

/// Sums over the steps of a plan, taken before each update.
struct Losses {
  double loss = 0;
  Index examples = 0;
  Index labels = 0;

  void operator+=(const Losses& other) {
    loss += other.loss;
    examples += other.examples;
    labels += other.labels;
  }
};

/// Takes the plan's steps in order; with a rate of 0 it only measures.
Losses run_plan(Plan plan, const Tables& tables, float rate);

/// The name of the instruction set that the kernel runs on.
const char* instruction_set();

}  // namespace models
