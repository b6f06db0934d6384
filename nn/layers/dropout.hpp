// Random zeros, against overfitting.
#pragma once

#include "nn/graph/symbol.hpp"

namespace nn {

/// While training, sets this share of the values to zero and scales up the rest to keep the mean.
Handle<> Dropout(float rate);

/// The same inside a layer's `call`.
Variable dropout(const Variable& x, float rate, Context& context);

}  // namespace nn
