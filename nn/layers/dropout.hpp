// Random zeros, against overfitting.
#pragma once

#include "nn/graph/symbol.hpp"

namespace nn {

/// While training, sets this share of the values to zero and scales up the rest to keep the mean.
Handle<> Dropout(float rate);

}  // namespace nn
