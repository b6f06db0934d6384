#include <algorithm>

#include "nn/ops.hpp"
#include "nn/ops/axes.hpp"

namespace nn {
namespace {

void append_rows(Entries& to, const Entries& from, Index row, Index shift) {
  for (Index i = from.starts[row]; i < from.starts[row + 1]; ++i) {
    to.add(static_cast<Id>(from.columns[i] + shift), from.weights[i]);
  }
}

Tensor join_sparse(const Variables& parts, const Shape& shape, const Axis& axis) {
  const bool side_by_side = axis.index + 1 == std::ssize(shape);
  Entries joined;
  for (Index item = 0; item < axis.outer; ++item) {
    Index shift = 0;
    for (const Variable& part : parts) {
      const Index rows = part.value().rows() / axis.outer;
      for (Index r = item * rows; r < (item + 1) * rows; ++r) {
        append_rows(joined, *part.value().entries(), r, shift);
        if (!side_by_side) joined.end_row();
      }
      if (side_by_side) shift += part.value().columns();
    }
    if (side_by_side) joined.end_row();
  }
  return {shape, std::move(joined)};
}

Tensor join_dense(const Variables& parts, const Shape& shape, const Axis& axis) {
  Tensor joined = Tensor::uninitialized(shape);
  float* to = joined.edit().data();
  for (Index item = 0; item < axis.outer; ++item) {
    for (const Variable& part : parts) {
      const Index width = part.shape()[axis.index] * axis.inner;
      to = std::copy_n(part.value().values().data() + item * width, width, to);
    }
  }
  return joined;
}

}  // namespace

Variable reshape(const Variable& x, Shape shape) {
  return op(x.value().reshaped(std::move(shape)),
            {{x, [=](const Variable& g) { return reshape(g, x.shape()); }}});
}

Variable expand_dims(const Variable& x, int axis) {
  Shape shape = x.shape();
  shape.push_back(1);
  std::rotate(shape.begin() + Axis(shape, axis).index, shape.end() - 1, shape.end());
  return reshape(x, shape);
}

Variable transpose(const Variable& x) {
  if (x.shape().size() != 2)
    throw Error("transpose needs a matrix, got the shape {}", to_string(x.shape()));
  const Index rows = x.shape()[0];
  const Index columns = x.shape()[1];
  Tensor y = Tensor::uninitialized({columns, rows});
  const auto from = x.value().values();
  const auto to = y.edit();
  for (Index r = 0; r < rows; ++r) {
    for (Index c = 0; c < columns; ++c) to[c * rows + r] = from[r * columns + c];
  }
  return op(y, {{x, [](const Variable& g) { return transpose(g); }}});
}

Variable concatenate(const Variables& parts, int axis) {
  if (parts.empty()) throw Error("concatenate needs at least one input");
  const Axis along(parts[0].shape(), axis);
  Shape shape = along.with_extent(parts[0].shape(), 0);
  std::vector<Edge> edges;
  for (const Variable& part : parts) {
    if (part.shape().size() != shape.size() ||
        along.with_extent(part.shape(), shape[along.index]) != shape) {
      throw Error("cannot join the shapes {} and {} along axis {}", to_string(parts[0].shape()),
                  to_string(part.shape()), axis);
    }
    const Index first = shape[along.index];
    const Index count = part.shape()[along.index];
    edges.push_back({part, [=](const Variable& g) { return slice(g, axis, first, count); }});
    shape[along.index] += count;
  }
  const bool sparse = std::ranges::all_of(
      parts, [](const Variable& part) { return part.value().entries() != nullptr; });
  return op(sparse ? join_sparse(parts, shape, along) : join_dense(parts, shape, along),
            std::move(edges));
}

Variable slice(const Variable& x, int axis, Index first, Index count) {
  const Axis along(x.shape(), axis);
  if (first < 0 || count < 0 || first + count > along.extent) {
    throw Error("cannot take {} from position {} of axis {} of the shape {}", count, first, axis,
                to_string(x.shape()));
  }
  Tensor y = Tensor::uninitialized(along.with_extent(x.shape(), count));
  float* to = y.edit().data();
  for (Index item = 0; item < along.outer; ++item) {
    to = std::copy_n(x.value().values().data() + (item * along.extent + first) * along.inner,
                     count * along.inner, to);
  }
  return op(y, {{x, [=](const Variable& g) {
                   const auto zeros = [&](Index extent) {
                     return Tensor::zeros(along.with_extent(x.shape(), extent));
                   };
                   return concatenate({zeros(first), g, zeros(along.extent - first - count)}, axis);
                 }}});
}

}  // namespace nn
