// Reading the fixtures of tests/reference, and comparing against them.
#pragma once

#include <nlohmann/json.hpp>

#include "nn/nn.hpp"

namespace testing {

/// A fixture of the repository, or else one under $WORDLOOM_DATA/reference.
nn::Json fixture(const std::string& name);

/// A number, or nested lists of numbers.
nn::Tensor tensor_of(const nn::Json& json);
std::map<std::string, nn::Tensor> tensors_of(const nn::Json& object);

/// The largest absolute difference; infinite if the sizes differ or a value is not a number.
double gap(const nn::Tensor& actual, const nn::Tensor& expected);
double gap(const nn::Tensor& actual, const nn::Json& expected);
double gap(const std::vector<double>& actual, const nn::Json& expected);

/// Whether two models' weights are the same, bit for bit.
bool same_weights(const nn::Model& a, const nn::Model& b);

}  // namespace testing
