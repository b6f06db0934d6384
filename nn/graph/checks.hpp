// Tests for ops and layers, yours as well as ours. Each throws an Error that says what is wrong.
#pragma once

#include <functional>
#include <string>

#include "nn/graph/registry.hpp"

namespace nn {

/// Compares the gradients of a function of ops with finite differences, at these inputs.
void check_gradients(const std::function<Variable(const Variables&)>& function,
                     const std::vector<Tensor>& inputs);

/// Tries a registered layer on its example: the gradients of its inputs and weights, that examples
/// in a batch do not affect each other, nor does padding, that one-hots give what their dense form
/// gives, and that it comes back unchanged from a saved file.
void check_layer(const std::string& type);

/// The same for a new layer as you make it, which also shows an argument that `fields` forgets.
void check_layer(const Handle<>& layer);

}  // namespace nn
