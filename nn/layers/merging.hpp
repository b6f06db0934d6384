// Layers that bring several inputs together. One-hots stay sparse in Concatenate.
#pragma once

#include "nn/layers/arithmetic.hpp"

namespace nn {

Handle<> Concatenate(int axis = -1);

struct DotOptions {
  bool stepwise = false;  ///< Only step i with step i, which gives (batch, steps, 1).
};

/// Dot products over the last axis. Two vectors give (batch, 1). Two sequences give that of every
/// step with every step, (batch, steps, other steps), which is 0 for the other's padding.
Handle<> Dot(DotOptions options = {});

}  // namespace nn
