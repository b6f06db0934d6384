// What a trained model says about many words, beside what the corpus says.
#pragma once

#include "models/trace/counting.hpp"

namespace models {

/// The first example that has some word as an input, and what the model makes of it.
struct Pass {
  struct Row {
    Index row;
    float weight;
  };

  struct Outcome {
    Id word;       ///< -1 for the objective `other`, whose `model` and `corpus` are plain values.
    float model;   ///< The word's probability; with negative sampling, that of being no noise.
    float corpus;  ///< The word's share of the targets that this input has.
    bool is_noise = false;
  };

  std::vector<Id> inputs;  ///< Empty if no example was found.
  std::vector<Row> rows;   ///< The rows of the input table that they pick.
  std::vector<float> hidden;
  std::vector<Outcome> outcomes;
  Index examples = 0;      ///< How many the shares were taken from.
  bool is_sample = false;  ///< Whether others went uncounted.
};

struct Survey {
  Survey(const Study& study, std::span<const Index> words);

  Objective objective = Objective::other;
  LossBounds bounds;
  nn::Tensor table;          ///< The input table.
  std::vector<Pass> passes;  ///< One for each word. None if the inputs are not one-hots.
};

}  // namespace models
