// Training on the layer graph: nn::Model::fit, set up from a config.
#pragma once

#include "models/engine.hpp"

namespace models {

class GraphEngine : public Engine {
 public:
  /// Compiles the model. The first `frozen_words` of its input table do not move.
  GraphEngine(const Task& task, nn::Model& model, const nn::Loss& loss, Index frozen_words);

  nn::Progress train(nn::Progress progress, const Hooks& hooks) override;
  double share_of_epoch(const nn::Progress& progress) const override;

  /// In the first epoch; subsampling gives later ones a few more or fewer.
  Index training_examples() const { return training_examples_; }
  Index validation_examples() const { return validation_examples_; }
  const nn::Dataset& training_data() const { return training_; }

  /// A rough guess at the whole run's time, from the arithmetic in it.
  double estimated_seconds() const;

 private:
  void hold_out(double share);

  Task task_;
  nn::Model& model_;

  nn::Dataset training_;
  std::optional<nn::Dataset> validation_;
  Index training_examples_;
  Index validation_examples_ = 0;
};

}  // namespace models
