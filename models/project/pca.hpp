// Principal component analysis.
#pragma once

#include <span>
#include <vector>

#include "nn/base/index.hpp"

namespace models {

/// The directions in which some rows vary most. As in scikit-learn, each axis points so that its
/// largest coordinate is positive. An axis along which the rows do not vary is all zeros.
struct Pca {
  std::vector<float> mean;
  std::vector<float> axes;        ///< One row of `mean.size()` values for each component.
  std::vector<double> explained;  ///< Each component's share of the variance, from 0 to 1.

  /// Any rows of the same width, as one coordinate a component each.
  std::vector<float> project(std::span<const float> values) const;
};

Pca fit_pca(std::span<const float> values, nn::Index dimensions, nn::Index components = 2);

}  // namespace models
