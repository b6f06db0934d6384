// word2vec's update: the one loop that every mode and both outputs run.
#pragma once

#include <array>
#include <cmath>
#include <vector>

#include "models/corpus/windows.hpp"

namespace models {

/// Rows are padded with zeros to whole cache lines, which are whole vectors on every processor.
constexpr Index padded(Index width) { return nn::divide_up(width, 16) * 16; }

/// Neighbouring windows have most of their words in common, so one step takes several.
constexpr int most_windows_per_step = 3;

/// The kernel reads labels a vector at a time, so each list of them has this many more at its end.
constexpr int spare_labels = 8;

/// The steps for a chunk of the corpus, made ahead so that their rows can be prefetched.
///
/// Step i takes the next `windows_per_step` windows, and scores their contexts against the output
/// rows from `rows[starts[i]]` up to `rows[starts[i + 1]]`. For the step's window w, the label
/// `labels[w][j]` is +1 if row j should score high, -1 if low, and 0 if it plays no part.
struct Plan {
  Windows windows;
  /// CBOW: a context is one example, its mean. Else each of its words is one.
  bool averages = false;
  int windows_per_step = 1;
  std::vector<Index> starts{0};
  std::vector<Id> rows{};
  std::array<std::vector<float>, most_windows_per_step> labels{};

  /// With subwords, a token is the number of one of these bags of input rows, and else a row
  /// itself.
  std::optional<nn::Entries> bags{};

  /// Gradient clipping. With g[r][j] the step size between hidden row r and output row j, a step is
  /// scaled down until sqrt(Σ_j (Σ_r |g[r][j]|)²) is at most this.
  float longest_step = INFINITY;

  Index steps() const { return std::ssize(starts) - 1; }
  std::vector<Id>& input_rows() { return bags ? bags->columns : windows.tokens; }
};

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

/// A bag's rows are added up before so many steps, and get its change after them.
constexpr Index steps_per_bag_sum = 128;

/// The name of the instruction set that the kernel runs on.
const char* instruction_set();

}  // namespace models
