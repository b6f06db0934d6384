// The fully connected layer.
#pragma once

#include "nn/graph/symbol.hpp"

namespace nn {

struct DenseOptions {
  std::string activation = "linear";
  bool use_bias = true;
  std::string kernel_initializer = "glorot_uniform";
  std::string bias_initializer = "zeros";
  bool scalar_bias = false;  ///< One bias for all units.
};

/// activation(x · kernel + bias), over the last axis.
Handle<> Dense(Index units, DenseOptions options = {});
Handle<> Dense(Index units, const char* activation);

}  // namespace nn
