// `training.start_from`: a model of ours to extend, or anyone's vectors.
#pragma once

#include "models/types/network.hpp"
#include "models/vectors/load.hpp"
#include "nn/train/model.hpp"

namespace models {

class StartingPoint {
 public:
  /// Reads the file, and gives `config` what it leaves unset of the model's token rules and
  /// network.
  StartingPoint(Config& config, const std::function<void()>& poll);

  const Vocabulary& vocabulary() const { return file_.vectors.vocabulary(); }

  /// Gives the old words their rows in a new model, and any other weight that fits its values.
  void copy_into(const Task& task, const Network& network, const nn::Model& model) const;

 private:
  nn::Path path_;
  VectorFile file_;
};

}  // namespace models
