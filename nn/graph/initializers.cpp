#include "nn/graph/initializers.hpp"

#include <map>
#include <numeric>

#include "nn/base/error.hpp"
#include "nn/cpu/parallel.hpp"
#include "nn/eigen.hpp"
#include "nn/ops.hpp"

namespace nn {
namespace {

template <class Draw>
Tensor draw(const Shape& shape, const Random& random, Draw next) {
  Tensor result = Tensor::uninitialized(shape);
  const auto values = result.edit();
  parallel_ranges(result.size(), 1, [&](Index first, Index last) {
    Random stream = random.fork(first);
    for (Index i = first; i < last; ++i) values[i] = next(stream);
  });
  return result;
}

float width(const Shape& shape) { return shape.empty() ? 1 : static_cast<float>(shape.back()); }

// A kernel's last two axes are its inputs and its outputs, and any others the steps that it sees.
float fan(const Shape& shape, Index axis) {
  if (shape.size() < 2) return width(shape);
  return static_cast<float>(
      std::reduce(shape.begin(), shape.end() - 2, shape.end()[axis], std::multiplies<>()));
}
float fan_in(const Shape& shape) { return fan(shape, -2); }
float fan_out(const Shape& shape) { return fan(shape, -1); }

Tensor within(const Shape& shape, Random random, float limit) {
  return random_uniform(shape, random, -limit, limit);
}

// Cut off at two deviations, as in Keras, and widened to make up for the cut.
Tensor truncated_normal(const Shape& shape, Random random, float variance) {
  const float scale = std::sqrt(variance) / 0.87962566F;
  return draw(shape, random, [=](Random& stream) {
    float value = stream.normal();
    while (std::abs(value) > 2) value = stream.normal();
    return value * scale;
  });
}

// Rows, or columns if there are fewer of those, of length 1 and at right angles (Gram-Schmidt).
Tensor orthogonal(const Shape& shape, Random random) {
  const Tensor zeros = Tensor::zeros(shape);
  const Index count = std::min(zeros.rows(), zeros.columns());
  const Index length = std::max(zeros.rows(), zeros.columns());
  Tensor result = random_normal({count, length}, random);
  auto rows = edit_matrix(result);
  for (Index i = 0; i < count; ++i) {
    for (Index j = 0; j < i; ++j) rows.row(i) -= rows.row(i).dot(rows.row(j)) * rows.row(j);
    rows.row(i).normalize();
  }
  return (zeros.rows() == count ? result : transpose(result).value()).reshaped(shape);
}

const std::map<std::string, Initializer>& table() {
  static const std::map<std::string, Initializer> named = {
      {"glorot_uniform",
       [](auto& s, auto r) { return within(s, r, std::sqrt(6 / (fan_in(s) + fan_out(s)))); }},
      {"glorot_normal",
       [](auto& s, auto r) { return truncated_normal(s, r, 2 / (fan_in(s) + fan_out(s))); }},
      {"he_normal", [](auto& s, auto r) { return truncated_normal(s, r, 2 / fan_in(s)); }},
      {"random_uniform", [](auto& s, auto r) { return within(s, r, 0.05F); }},
      {"random_normal", [](auto& s, auto r) { return random_normal(s, r, 0.05F); }},
      {"standard_normal", [](auto& s, auto r) { return random_normal(s, r); }},
      {"word2vec", [](auto& s, auto r) { return within(s, r, 1 / width(s)); }},
      {"orthogonal", orthogonal},
      {"zeros", [](auto& s, auto) { return Tensor::zeros(s); }},
      {"ones", [](auto& s, auto) { return Tensor::full(s, 1); }},
  };
  return named;
}

}  // namespace

Initializer initializer(const std::string& name) {
  return find_named(table(), name, "initializer");
}

std::vector<std::string> initializer_names() { return names_in(table()); }

Tensor random_uniform(const Shape& shape, Random random, float low, float high) {
  return draw(shape, random, [=](Random& stream) { return low + (high - low) * stream.uniform(); });
}

Tensor random_normal(const Shape& shape, Random random, float deviation) {
  return draw(shape, random, [=](Random& stream) { return deviation * stream.normal(); });
}

}  // namespace nn
