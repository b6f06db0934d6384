// Starting values for weights.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "nn/core/random.hpp"
#include "nn/core/tensor.hpp"

namespace nn {

using Initializer = std::function<Tensor(const Shape&, Random)>;

/// Keras's "glorot_uniform", "glorot_normal", "he_normal", "random_uniform" (±0.05),
/// "random_normal" (deviation 0.05), "orthogonal", "zeros" or "ones"; "standard_normal" (deviation
/// 1); or "word2vec" (uniform, ±1 / width).
Initializer initializer(const std::string& name);
std::vector<std::string> initializer_names();

Tensor random_uniform(const Shape& shape, Random random, float low, float high);
Tensor random_normal(const Shape& shape, Random random, float deviation = 1);

}  // namespace nn
