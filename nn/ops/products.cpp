#include "nn/base/error.hpp"
#include "nn/cpu/product.hpp"
#include "nn/ops.hpp"

namespace nn {
namespace {

MatrixView view(const Tensor& tensor) {
  return {tensor.values().data(), tensor.rows(), tensor.columns()};
}

Tensor product(Shape shape, const MatrixView& a, const MatrixView& b, const float* bias = nullptr) {
  Tensor result = Tensor::uninitialized(std::move(shape));
  multiply(a, b, result.edit().data(), bias);
  return result;
}

// A one-hot times a matrix is one of its rows, so that row is all that is read.
Tensor picked_rows(Shape shape, const Entries& x, const MatrixView& w, const float* bias) {
  Tensor result = Tensor::uninitialized(std::move(shape));
  pick_rows(x, w, result.edit().data(), bias);
  return result;
}

// Each picked row gets the sum of the gradients of those who picked it. The others get none.
Tensor picked_rows_gradient(const Shape& shape, const Entries& x, const MatrixView& g) {
  auto [ids, pickers] = transpose_entries(x, shape[0]);
  const Tensor sums = picked_rows({std::ssize(ids), g.columns}, pickers, g, nullptr);
  return {shape, SparseRows{std::move(ids), sums}};
}

}  // namespace

Variable matmul(const Variable& x, const Variable& w, const Variable& bias) {
  if (x.shape().empty() || w.shape().size() != 2 || x.shape().back() != w.shape()[0]) {
    throw Error("cannot multiply the matrices {} and {}", to_string(x.shape()),
                to_string(w.shape()));
  }
  Shape shape = x.shape();
  shape.back() = w.shape()[1];
  const Variable b = bias ? broadcast_to(bias, {shape.back()}) : bias;
  if (x.value().rows() == 0) return Tensor::zeros(shape);

  const float* start = b ? b.value().values().data() : nullptr;
  const Entries* one_hots = x.value().entries();
  const auto to_x = [=](const Variable& g) {
    return product(x.shape(), view(g.value()), view(w.value()).transposed());
  };
  const auto to_w = [=](const Variable& g) {
    if (const Entries* picks = x.value().entries())
      return picked_rows_gradient(w.shape(), *picks, view(g.value()));
    return product(w.shape(), view(x.value()).transposed(), view(g.value()));
  };
  const auto to_bias = [](const Variable& g) {
    return sum(g.value().reshaped({g.value().rows(), g.value().columns()}), 0);
  };
  return op(one_hots ? picked_rows(shape, *one_hots, view(w.value()), start)
                     : product(shape, view(x.value()), view(w.value()), start),
            {{x, to_x}, {w, to_w}, {b, to_bias}});
}

Variable gather(const Variable& table, const Variable& ids) {
  if (table.shape().size() != 2)
    throw Error("gather needs a matrix, got the shape {}", to_string(table.shape()));
  return matmul(one_hot_of(ids.value(), table.shape()[0]), table);
}

}  // namespace nn
