// Layers that bring several inputs, or the steps of one, together. One-hots stay sparse in
// Concatenate and in both averages.
#pragma once

#include "nn/graph/symbol.hpp"

namespace nn {

Handle<> Concatenate(int axis = -1);
Handle<> Add();

/// The dot product of two inputs over their last axis, which is kept with a width of 1.
Handle<> Dot();

/// (batch, ...) to (batch, everything else).
Handle<> Flatten();

/// The mean over the steps of (batch, steps, width).
Handle<> GlobalAveragePooling1D();

/// The same for a ragged context: steps that are all zeros are padding, and do not count. Given a
/// second input, the padding is wherever that one has it.
Handle<> RaggedAverage();

}  // namespace nn
