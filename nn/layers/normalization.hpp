// Keeping each step's values at one scale.
#pragma once

#include "nn/graph/symbol.hpp"

namespace nn {

struct LayerNormalizationOptions {
  float epsilon = 1e-3F;
  bool center = true;  ///< Add the weight "beta".
  bool scale = true;   ///< Multiply by the weight "gamma".
};

/// Gives the last axis a mean of 0 and a variance of 1, and then a learned scale and shift.
Handle<> LayerNormalization(LayerNormalizationOptions options = {});

struct BatchNormalizationOptions {
  float momentum = 0.99F;  ///< Of the moving mean and variance.
  float epsilon = 1e-3F;
  bool center = true;
  bool scale = true;
};

/// The same for each column, over the real steps of the whole batch. So in training, and only
/// then, examples affect each other. Otherwise it uses the moving mean and variance of training.
Handle<> BatchNormalization(BatchNormalizationOptions options = {});

}  // namespace nn
