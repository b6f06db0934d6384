// Activation functions by name.
#pragma once

#include "nn/graph/symbol.hpp"

namespace nn {

/// Applies "linear", "relu", "gelu", "tanh", "sigmoid", "softplus" or "softmax".
Variable activate(const std::string& name, const Variable& x);
std::vector<std::string> activation_names();

/// The same as a layer.
Handle<> Activation(const std::string& name);
Handle<> Softmax();

}  // namespace nn
