// word2vec's update: the one loop that every mode and both outputs run.
#pragma once

#include <span>
#include <vector>

#include "models/corpus/windows.hpp"

namespace models {

/// Rows are padded with zeros to whole cache lines, which are whole vectors on every processor.
constexpr Index padded(Index width) { return nn::divide_up(width, 16) * 16; }

/// The steps for a stretch of the corpus, made ahead so that their rows can be prefetched.
///
/// Step i takes the context of window i and asks it the questions from `starts[i]` up to
/// `starts[i + 1]`. A question is a row of the output table, and its answer is +1 or -1. A
/// noise word that happens to be the target has the answer 0, and is passed over.
struct Plan {
  Windows windows;
  std::vector<Index> starts{0};
  std::vector<Id> rows{};
  std::vector<float> answers{};
};

struct Tables {
  float* input;
  float* output;
  Index stride;
  Id frozen = 0;  ///< Input rows below this do not move.
};

/// Sums over the steps of a plan, taken before each update.
struct Losses {
  double loss = 0;
  Index examples = 0;
  Index questions = 0;

  void operator+=(const Losses& other) {
    loss += other.loss;
    examples += other.examples;
    questions += other.questions;
  }
};

/// Takes the plan's steps in order; with a rate of 0 it only measures. In skip-gram each word of
/// a context is an example. In CBOW their `average` is, and each gets the whole of its gradient.
Losses run_plan(const Plan& plan, const Tables& tables, bool average, float rate);

/// The name of the instruction set that the kernel runs on.
const char* instruction_set();

}  // namespace models
