// A tensor's values as an Eigen matrix, for writing ops. nn.hpp leaves this out to stay light.
#pragma once

#include <Eigen/Core>

#include "nn/core/tensor.hpp"

static_assert(EIGEN_VERSION_AT_LEAST(3, 4, 0), "Wordloom needs Eigen 3.4 or later");

namespace nn {

using Matrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

inline Eigen::Map<const Matrix> as_matrix(const Tensor& tensor) {
  return {tensor.values().data(), tensor.rows(), tensor.columns()};
}

inline Eigen::Map<Matrix> edit_matrix(Tensor& tensor) {
  return {tensor.edit().data(), tensor.rows(), tensor.columns()};
}

}  // namespace nn
