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

}  // namespace nn
