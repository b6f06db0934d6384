// One Dense layer, slid along a sequence.
#pragma once

#include "nn/graph/symbol.hpp"

namespace nn {

struct Conv1DOptions {
  Index strides = 1;
  /// "valid" takes only whole windows. "same" adds zeros on both sides, and "causal" before.
  std::string padding = "valid";
  Index dilation_rate = 1;  ///< How far apart the steps of a window are.
  std::string activation = "linear";
  bool use_bias = true;
  std::string kernel_initializer = "glorot_uniform";
  std::string bias_initializer = "zeros";
};

/// Gives `filters` values for each window of `kernel_size` steps. A masked step counts as zeros,
/// and with "valid" a window that has one is masked.
Handle<> Conv1D(Index filters, Index kernel_size, Conv1DOptions options = {});

}  // namespace nn
