#include <algorithm>
#include <array>
#include <numeric>

#include "nn/error.hpp"
#include "nn/ops.hpp"
#include "nn/parallel.hpp"
#include "nn/product.hpp"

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
Tensor pick_rows(Shape shape, const Entries& x, const MatrixView& w, const float* bias) {
  Tensor result = Tensor::uninitialized(std::move(shape));
  float* out = result.edit().data();
  const bool is_large = w.rows * w.columns > (1 << 18);
  parallel_ranges(result.rows(), w.columns, [&](Index first, Index last) {
    for (Index r = first; r < last; ++r) {
      float* to = out + r * w.columns;
      for (Index j = 0; j < w.columns; ++j) to[j] = bias ? bias[j] : 0;
      for (Index i = x.starts[r]; i < x.starts[r + 1]; ++i) {
        const float* from = w.data + x.columns[i] * w.columns;
        const float weight = x.weights[i];
        // A large table is not in the cache, so a later pick is sent for now.
        const float* soon = w.data + x.columns[std::min(i + 8, x.starts.back() - 1)] * w.columns;
        for (Index j = 0; j < w.columns && is_large; j += 16) __builtin_prefetch(soon + j);
        for (Index j = 0; j < w.columns; ++j) to[j] += weight * from[j];
      }
    }
  });
  return result;
}

// The gradient of the matrix in pick_rows: each picked row gets the sum over those who picked it.
Tensor picked_rows_gradient(const Shape& shape, const Entries& x, const MatrixView& g) {
  struct Pick {
    Id column;
    float weight;
    Index row;
  };
  std::vector<Pick> picks;
  picks.reserve(x.columns.size());
  for (Index r = 0; r < g.rows; ++r) {
    for (Index i = x.starts[r]; i < x.starts[r + 1]; ++i)
      picks.push_back({x.columns[i], x.weights[i], r});
  }
  // A radix sort, a byte at a time: stable, and several times faster than comparing.
  std::vector<Pick> sorted(picks.size());
  for (int shift = 0; (shape[0] - 1) >> shift > 0; shift += 8) {
    std::array<Index, 257> next{};
    for (const Pick& pick : picks) ++next[(pick.column >> shift & 255) + 1];
    std::partial_sum(next.begin(), next.end(), next.begin());
    for (const Pick& pick : picks) sorted[next[pick.column >> shift & 255]++] = pick;
    picks.swap(sorted);
  }

  SparseRows rows;
  std::vector<Index> starts;
  rows.ids.reserve(picks.size());
  starts.reserve(picks.size() + 1);
  for (Index i = 0; i < std::ssize(picks); ++i) {
    if (i > 0 && picks[i].column == picks[i - 1].column) continue;
    rows.ids.push_back(picks[i].column);
    starts.push_back(i);
  }
  starts.push_back(std::ssize(picks));

  // The sums are themselves picks, of the rows of g.
  Entries pickers{.starts = std::move(starts)};
  pickers.columns.reserve(picks.size());
  pickers.weights.reserve(picks.size());
  for (const Pick& pick : picks) pickers.add(static_cast<Id>(pick.row), pick.weight);
  rows.values = pick_rows({std::ssize(rows.ids), g.columns}, pickers, g, nullptr);
  return {shape, std::move(rows)};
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
  return op(one_hots ? pick_rows(shape, *one_hots, view(w.value()), start)
                     : product(shape, view(x.value()), view(w.value()), start),
            {{x, to_x}, {w, to_w}, {b, to_bias}});
}

Variable gather(const Variable& table, const Variable& ids) {
  if (table.shape().size() != 2)
    throw Error("gather needs a matrix, got the shape {}", to_string(table.shape()));
  return matmul(one_hot_of(ids.value(), table.shape()[0]), table);
}

}  // namespace nn
