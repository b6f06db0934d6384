#include <Eigen/Core>
#include <unsupported/Eigen/SpecialFunctions>

#include "nn/cpu/kernels.hpp"
#include "nn/cpu/parallel.hpp"
#include "nn/ops.hpp"

namespace nn {
namespace {

using Array = Eigen::Map<const Eigen::ArrayXf>;

template <class Function>
Tensor each(const Variable& x, Function function) {
  Tensor result = Tensor::uninitialized(x.shape());
  const float* from = x.value().values().data();
  float* to = result.edit().data();
  parallel_ranges(result.size(), 1, [&](Index first, Index last) {
    Eigen::Map<Eigen::ArrayXf>(to + first, last - first) =
        function(Array(from + first, last - first));
  });
  return result;
}

// A gradient in one pass, from the result's gradient and the result.
template <class Function>
Tensor each(const Variable& g, const Tensor& y, Function function) {
  Tensor result = Tensor::uninitialized(y.shape());
  const float* gradients = g.value().values().data();
  const float* values = y.values().data();
  float* to = result.edit().data();
  parallel_ranges(result.size(), 1, [&](Index first, Index last) {
    for (Index i = first; i < last; ++i) to[i] = function(gradients[i], values[i]);
  });
  return result;
}

}  // namespace

Variable exp(const Variable& x) {
  const Tensor y = each(x, [](const Array& v) { return v.exp(); });
  return op(y, {{x, [=](const Variable& g) { return g * y; }}});
}

Variable log(const Variable& x) {
  const Tensor y = each(x, [](const Array& v) { return v.log(); });
  return op(y, {{x, [=](const Variable& g) { return g / x; }}});
}

Variable sqrt(const Variable& x) {
  const Tensor y = each(x, [](const Array& v) { return v.sqrt(); });
  return op(y, {{x, [=](const Variable& g) { return g / (2 * y); }}});
}

Variable square(const Variable& x) { return x * x; }

Variable pow(const Variable& x, float exponent) {
  const auto power = [=](float value) { return std::pow(value, exponent); };
  const Tensor y = each(x, [=](const Array& v) { return v.unaryExpr(power); });
  return op(y, {{x, [=](const Variable& g) { return g * exponent * pow(x, exponent - 1); }}});
}

Variable abs(const Variable& x) {
  const Tensor y = each(x, [](const Array& v) { return v.abs(); });
  return op(y, {{x, [=](const Variable& g) { return g * (greater(x, 0) - greater(0, x)); }}});
}

Variable sigmoid(const Variable& x) {
  Tensor y = Tensor::uninitialized(x.shape());
  const float* from = x.value().values().data();
  float* to = y.edit().data();
  parallel_ranges(y.size(), 1, [&](Index first, Index last) {
    kernels::sigmoid(from + first, last - first, to + first);
  });
  const auto backward = [](float g, float value) { return g * value * (1 - value); };
  Variable result = op(y, {{x, [=](const Variable& g) { return each(g, y, backward); }}});
  result.set_logits(Variable::Activation::sigmoid, x);
  return result;
}

Variable tanh(const Variable& x) {
  const Tensor y = each(x, [](const Array& v) { return v.tanh(); });
  const auto backward = [](float g, float value) { return g * (1 - value * value); };
  return op(y, {{x, [=](const Variable& g) { return each(g, y, backward); }}});
}

Variable relu(const Variable& x) {
  const Tensor y = maximum(x.value(), 0).value();
  const auto backward = [](float g, float value) { return value > 0 ? g : 0; };
  return op(y, {{x, [=](const Variable& g) { return each(g, y, backward); }}});
}

Variable gelu(const Variable& x) {
  const Tensor below =
      each(x, [](const Array& v) { return 0.5F + 0.5F * (v * 0.70710678F).erf(); });
  const auto density = [](const Array& v) { return 0.39894228F * (-0.5F * v.square()).exp(); };
  return op((x.value() * below).value(),
            {{x, [=](const Variable& g) { return g * (below + x * each(x, density)); }}});
}

Variable softplus(const Variable& x) {
  const Tensor y = each(x, [](const Array& v) { return v.max(0) + (-v.abs()).exp().log1p(); });
  return op(y, {{x, [=](const Variable& g) { return g * sigmoid(x); }}});
}

}  // namespace nn
