// What a trained model says about many words, beside what the corpus says.
#pragma once

#include "models/trace/counting.hpp"

namespace models {

/// One thing that the network does on its way from the input to the output layer.
struct Stage {
  /// A Dense or an Embedding is up to four stages: it picks rows or takes a product, has a bias,
  /// adds it and applies its activation. Any other layer is one, which works on one-hots or on
  /// values.
  enum class Kind { rows, product, bias, sum, activation, one_hots, layer };

  Kind kind;
  std::string layer;
  std::string type;  ///< The layer's; or the name of the activation.
  Index input = -1;  ///< Which of the model's inputs the layer takes directly, if one.
  Index width = 0;
  bool is_sequence = false;            ///< It has values for each word. Those of the last are kept.
  std::vector<std::string> sources{};  ///< The layers whose values it takes.
};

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
    /// What `model` follows from. For a softmax, the dot product and any bias; for negative
    /// sampling, the score; and for hierarchical softmax, the probability of each turn from the
    /// root.
    std::vector<float> terms{};
    std::vector<float> weights{};  ///< The word's own in the output layer, if they are few.
  };

  std::vector<Id> inputs;  ///< Empty if no example was found.
  Index padding = 0;       ///< The places of the input that have no word.
  std::vector<Row> rows;   ///< The rows of the input table that they pick, the word's own first.
  Index own_rows = 0;
  std::vector<std::vector<float>> values;  ///< The first few, for each stage.
  std::vector<Outcome> outcomes;
  double exp_sum = 0;      ///< For a softmax: exp(score), summed over all words.
  Index examples = 0;      ///< How many the shares were taken from.
  bool is_sample = false;  ///< Whether others went uncounted.
};

constexpr Index shown_values = 8;

struct ForwardPasses {
  ForwardPasses(const Inspection& inspection, std::span<const Index> words);

  Objective objective = Objective::other;
  LossBounds bounds;
  std::vector<Stage> stages;
  nn::Tensor table;          ///< The input table.
  std::vector<Pass> passes;  ///< One for each word. None if the inputs are not one-hots.
};

}  // namespace models
