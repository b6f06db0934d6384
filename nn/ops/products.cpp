#include "nn/base/error.hpp"
#include "nn/cpu/parallel.hpp"
#include "nn/cpu/product.hpp"
#include "nn/ops.hpp"
#include "nn/ops/masks.hpp"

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

// Each matrix of `a` times its own of `b`; either may first be turned over.
Tensor stacked_product(const Tensor& a, bool turn_a, const Tensor& b, bool turn_b) {
  const auto matrix = [](const Tensor& stack, bool turn, Index which) {
    const Index rows = stack.shape().end()[-2];
    const MatrixView plain{stack.values().data() + which * rows * stack.columns(), rows,
                           stack.columns()};
    return turn ? plain.transposed() : plain;
  };
  Shape shape = a.shape();
  shape.end()[-2] = matrix(a, turn_a, 0).rows;
  shape.back() = matrix(b, turn_b, 0).columns;
  Tensor result = Tensor::uninitialized(shape);
  if (result.size() == 0) return result;
  const Index size = shape.end()[-2] * shape.back();
  float* out = result.edit().data();
  parallel_ranges(result.size() / size, size + a.size() / (result.size() / size),
                  [&](Index first, Index last) {
                    for (Index i = first; i < last; ++i)
                      multiply(matrix(a, turn_a, i), matrix(b, turn_b, i), out + i * size);
                  });
  return result;
}

Variable stacked_matmul(Variable a, Variable b) {
  // The stacks broadcast, as the sum of their corners shows.
  const auto corner = [](Shape shape) {
    shape.end()[-2] = shape.back() = 1;
    return Tensor::zeros(shape);
  };
  const Shape stack = (corner(a.shape()) + corner(b.shape())).shape();
  for (Variable* operand : {&a, &b}) {
    Shape shape = stack;
    std::copy(operand->shape().end() - 2, operand->shape().end(), shape.end() - 2);
    *operand = broadcast_to(*operand, shape);
  }
  return op(
      stacked_product(a.value(), false, b.value(), false),
      {{a, [=](const Variable& g) { return stacked_product(g.value(), false, b.value(), true); }},
       {b, [=](const Variable& g) { return stacked_product(a.value(), true, g.value(), false); }}});
}

Variable plain_matmul(const Variable& x, const Variable& w, const Variable& bias) {
  const bool is_stack = w.shape().size() > 2;
  if (x.shape().size() < (is_stack ? 2 : 1) || w.shape().size() < 2 ||
      x.shape().back() != w.shape().end()[-2]) {
    throw Error("cannot multiply the matrices {} and {}", to_string(x.shape()),
                to_string(w.shape()));
  }
  if (is_stack) return bias ? stacked_matmul(x, w) + bias : stacked_matmul(x, w);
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
    if (x.value().rows() < 256) return Tensor(w.shape(), Factors{x.value(), g.value()});
    return product(w.shape(), view(x.value()).transposed(), view(g.value()));
  };
  const auto to_bias = [](const Variable& g) {
    return sum(g.value().reshaped({g.value().rows(), g.value().columns()}), 0);
  };
  return op(one_hots ? picked_rows(shape, *one_hots, view(w.value()), start)
                     : product(shape, view(x.value()), view(w.value()), start),
            {{x, to_x}, {w, to_w}, {b, to_bias}});
}

}  // namespace

Variable matmul(const Variable& x, const Variable& w, const Variable& bias) {
  const Variable y = plain_matmul(x, w, bias);
  const Variable kept =
      keeping_axes(y, x, y.value().rank() == x.value().rank() ? y.value().rank() - 1 : 0);
  const Padding of_w = w.has_padding() ? Padding::lost : w.padding();
  return of_w > kept.padding() ? kept.with_mask(kept.mask(), of_w) : kept;
}

Variable gather(const Variable& table, const Variable& ids) {
  if (table.shape().size() != 2)
    throw Error("gather needs a matrix, got the shape {}", to_string(table.shape()));
  return matmul(one_hot_of(ids.value(), table.shape()[0]), table);
}

}  // namespace nn
