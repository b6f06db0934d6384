// Tests for ops and layers, yours as well as ours. Each throws an Error that says what is wrong.
#pragma once

#include <functional>
#include <string>

#include "nn/core/autodiff.hpp"

namespace nn {

/// Compares the gradients of a function of ops with finite differences, at these inputs.
void check_gradients(const std::function<Variable(const Variables&)>& function,
                     const std::vector<Tensor>& inputs);

/// Tries a registered layer on its example: the gradients of its inputs and weights, that examples
/// in a batch do not affect each other, that one-hots give what their dense form gives, and that
/// it comes back unchanged from a saved file.
void check_layer(const std::string& type);

}  // namespace nn
