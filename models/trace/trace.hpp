// One example's way through the real model, with every number kept for showing.
#pragma once

#include "models/training.hpp"

namespace models {

/// What a network's loss asks of it. A model type of a user's may have any `other`.
enum class Objective { softmax, negative_sampling, hierarchical_softmax, other };

/// The examples that the run trains on. The fused trainer takes its own from the same windows.
nn::Dataset training_examples(const Training& training);

/// Up to `count` examples from the start of the first epoch. There may be none.
nn::Batch first_examples(const Training& training, Index count);

/// A batch, as words.
struct WordExamples {
  WordExamples(const nn::Batch& batch, Objective objective, Index words);

  /// For each input, an id for each of its rows, with -1 for padding. Empty unless all are
  /// one-hots.
  std::vector<std::vector<Id>> inputs;
  std::vector<Id> targets;  ///< Empty if the objective is `other`.
  Index size;

  std::span<const Id> input(std::size_t which, Index example) const;

  /// The words of all of an example's inputs.
  std::vector<Id> input_words(Index example) const;
};

/// It shares the weights' memory, so drop it before training goes on.
struct Trace {
  /// Runs a batch of one forward and backward, without dropout. The model does not change.
  Trace(Training& training, const nn::Batch& example);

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
  };

  /// One yes-or-no question of a sampled objective.
  struct Question {
    Id row;
    bool answer;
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
  std::vector<Question> questions;
  float loss = 0;
  std::vector<Weight> weights;  ///< The trainable ones.
};

/// Where one step of plain gradient descent on a traced example would lead.
struct Descent {
  /// Takes the step with an optimizer of its own, and puts the model's weights back.
  Descent(Training& training, const nn::Batch& example, double rate);

  std::map<std::string, nn::Tensor> weights;
  float loss;
};

}  // namespace models
