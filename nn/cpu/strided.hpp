// Copying an array into another order.
#pragma once

#include <span>

#include "nn/base/index.hpp"

namespace nn {

/// Fills `to`, of this shape, from an array whose neighbours along each axis lie `steps` apart.
void copy_strided(const float* from, std::span<const Index> shape, std::span<const Index> steps,
                  float* to);

}  // namespace nn
