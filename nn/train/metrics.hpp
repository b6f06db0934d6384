// What `fit` and `evaluate` measure besides the loss.
#pragma once

#include <string>

#include "nn/train/losses.hpp"

namespace nn {

/// Like a loss, it gives a value for each example or step, and the model averages those that are
/// not padding.
struct Metric {
  Metric(std::string shown_as, Loss compute)
      : name(std::move(shown_as)), function(std::move(compute)) {}

  /// "accuracy", or the name of a loss, such as "mae".
  Metric(const std::string& known);
  Metric(const char* known) : Metric(std::string(known)) {}

  std::string name;
  Loss function;
};

}  // namespace nn
