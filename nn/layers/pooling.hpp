// Layers that turn a sequence, (batch, steps, width), into one vector, and where its padding is.
#pragma once

#include "nn/graph/symbol.hpp"

namespace nn {

/// (batch, ...) to (batch, everything else). Each step keeps its place, padding too.
Handle<> Flatten();

/// The mean over the steps that are not masked. One-hots stay sparse.
Handle<> GlobalAveragePooling1D();

/// The same, but without a mask, steps that are all zeros are padding. Given a second input, the
/// padding is wherever that one has it.
Handle<> RaggedAverage();

/// The largest value of each column, among the steps that are not masked.
Handle<> GlobalMaxPooling1D();

/// The other way: (batch, width) to (batch, n, width).
Handle<> RepeatVector(Index n);

/// The last step that is not masked; zeros if there is none.
Handle<> LastStep();

/// Masks the steps whose values all equal `mask_value`, for sequences that are not made of ids.
Handle<> Masking(float mask_value = 0);

}  // namespace nn
