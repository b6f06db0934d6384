// One example's way through the real model, with every number kept for showing.
#pragma once

#include "models/types/word_examples.hpp"
#include "nn/train/model.hpp"

namespace models {

/// A model to look at, with its present weights.
struct Inspection {
  Task task;
  const Network& network;
  const nn::Model& model;  ///< Compiled with the network's loss.
  nn::Dataset examples;    ///< Those that it trains on.

  /// Up to `count` examples from the start of the first epoch. There may be none.
  nn::Batch first_examples(Index count) const;
};

/// It shares the weights' memory, so drop it before training goes on.
struct Trace {
  /// Runs a batch of one forward and backward, without dropout. The model does not change.
  Trace(const Inspection& inspection, const nn::Batch& example);

  struct Step {
    std::string name;
    std::string type;
    nn::Tensor value;
    nn::Tensor gradient{};  ///< None if no weight comes before.

    // Only for a Dense or an Embedding: value = activation(sum), and sum = input · kernel + bias.
    nn::Tensor input{};
    nn::Tensor kernel{};
    nn::Tensor bias{};
    nn::Tensor sum{};
    std::string activation = "linear";

    bool has_word_rows = false;     ///< The kernel's rows stand for words.
    bool has_word_columns = false;  ///< The value is made of one-hots of words.
  };

  /// One binary decision of a sampled objective: a word that is real or noise, or a turn in the
  /// tree.
  struct Sample {
    Id row;
    bool label;
    nn::Tensor vector;
    float score;
    float probability;  ///< Of yes.
    float loss;
  };

  struct Weight {
    enum class Rows { numbers, words, nodes };

    std::string name;
    nn::Tensor value;
    nn::Tensor gradient;
    Rows rows = Rows::numbers;
    bool by_column = false;  ///< Its columns are the words.
  };

  Objective objective = Objective::other;
  std::vector<Step> steps;  ///< As in nn::Model::steps, ending with the output.
  nn::Tensor hidden;        ///< What the last layer is given first.
  nn::Tensor logits;
  nn::Tensor logit_gradient;
  std::vector<Sample> samples;
  float loss = 0;
  std::vector<Weight> weights;  ///< The trainable ones.
};

/// The values of a model's steps, as `nn::Model::trace` gave them, with the inner ones of each
/// Dense.
std::vector<Trace::Step> describe_steps(const Inspection& inspection, const nn::Variables& values);

/// Where one step of plain gradient descent on a traced example would lead.
struct Descent {
  /// Takes the step with an optimizer of its own, and puts the model's weights back.
  Descent(const Inspection& inspection, const nn::Batch& example, double rate);

  std::map<std::string, nn::Tensor> weights;
  float loss;
};

}  // namespace models
