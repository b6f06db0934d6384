// What the layer graph and the fused trainer have in common.
#pragma once

#include <functional>
#include <map>

#include "models/model_type.hpp"

namespace models {

class Engine {
 public:
  /// `after_step` may set the progress's `stop`.
  struct Hooks {
    std::function<void(nn::Progress&)> after_step;
    std::function<void(nn::Progress&)> after_epoch;
  };

  virtual ~Engine() = default;

  /// Trains the model from `progress` on, until the last epoch ends or a hook stops it. Throws
  /// nn::Diverged if the loss runs away.
  virtual nn::Progress train(nn::Progress progress, const Hooks& hooks) = 0;

  /// Brings the model's weights up to date. A hook calls this before it looks at them.
  virtual void settle() {}

  /// How much of the present epoch is done, from 0 to 1.
  virtual double share_of_epoch(const nn::Progress& progress) const = 0;

  /// Measurements of the engine itself, for run.json.
  virtual std::map<std::string, double> statistics() const { return {}; }
};

}  // namespace models
