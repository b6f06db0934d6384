#include <algorithm>
#include <numeric>

#include "nn/cpu/strided.hpp"
#include "nn/ops.hpp"
#include "nn/ops/axes.hpp"
#include "nn/ops/masks.hpp"

namespace nn {
namespace {

Tensor join_sparse(const Variables& parts, const Shape& shape, const Axis& axis) {
  const bool side_by_side = axis.index + 1 == std::ssize(shape);
  Entries joined;
  for (Index item = 0; item < axis.outer; ++item) {
    Index shift = 0;
    for (const Variable& part : parts) {
      const Index rows = part.value().rows() / axis.outer;
      for (Index r = item * rows; r < (item + 1) * rows; ++r) {
        joined.add_row(*part.value().entries(), r, shift);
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

// Side by side, a step is real if it is in any part that has a mask. In a row, so are the masks.
Tensor joined_masks(const Variables& parts, int axis) {
  int rank = 0;
  for (const Variable& part : parts)
    rank = std::max(rank, part.has_mask() ? part.mask().rank() : 0);
  if (rank == 0) return {};
  Variables masks;
  for (const Variable& part : parts) {
    const Tensor all = Tensor::full({part.shape().begin(), part.shape().begin() + rank}, 1);
    if (part.has_mask()) masks.push_back(all * aligned_with(part.mask(), all));
    if (!part.has_mask() && axis < rank) masks.emplace_back(all);
  }
  return (axis < rank ? concatenate(masks, axis) : max(stack(masks), 0)).value();
}

}  // namespace

Variable reshape(const Variable& x, Shape shape) {
  const Variable y = op(x.value().reshaped(std::move(shape)),
                        {{x, [=](const Variable& g) { return reshape(g, x.shape()); }}});
  if (!x.has_mask() || starts_with(y.shape(), x.mask().shape()))
    return y.with_mask(x.mask(), x.padding());
  // The mask can follow if some first axes still count the steps.
  Shape steps;
  for (Index count = 1; const Index extent : y.shape()) {
    steps.push_back(extent);
    if ((count *= extent) != x.mask().size()) continue;
    const Tensor mask = x.mask().reshaped(steps);
    // A sentence of nothing but padding has become an example, which no later mask will show.
    const bool has_empty_example = mask.rank() == 2 && steps[0] > x.shape()[0] &&
                                   std::ranges::count(max(mask, 1).value().values(), 0) > 0;
    return y.with_mask(mask, has_empty_example ? Padding::lost : x.padding());
  }
  return keeping_axes(y, x, 0);
}

Variable expand_dims(const Variable& x, int axis) {
  Shape shape = x.shape();
  shape.push_back(1);
  std::rotate(shape.begin() + Axis(shape, axis).index, shape.end() - 1, shape.end());
  return reshape(x, shape);
}

Variable transpose(const Variable& x) {
  std::vector<int> axes(x.shape().size());
  std::iota(axes.rbegin(), axes.rend(), 0);
  return transpose(x, axes);
}

Variable transpose(const Variable& x, const std::vector<int>& axes) {
  Shape shape;
  Shape steps;  // How far apart neighbours along each new axis lie in x.
  std::vector<int> inverse(x.shape().size(), -1);
  for (const int axis : axes) {
    const Axis along(x.shape(), axis);
    inverse[along.index] = static_cast<int>(shape.size());
    shape.push_back(along.extent);
    steps.push_back(along.inner);
  }
  if (axes.size() != inverse.size() || std::ranges::count(inverse, -1) > 0)
    throw Error("transpose needs each axis of the shape {} once", to_string(x.shape()));
  if (shape.size() < 2) return x;
  Tensor y = Tensor::uninitialized(shape);
  copy_strided(x.value().values().data(), shape, steps, y.edit().data());
  int kept = 0;
  while (kept < std::ssize(inverse) && inverse[kept] == kept) ++kept;
  return keeping_axes(op(y, {{x, [=](const Variable& g) { return transpose(g, inverse); }}}), x,
                      kept);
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
  const Variable y = op(sparse ? join_sparse(parts, shape, along) : join_dense(parts, shape, along),
                        std::move(edges));
  return with_mask_from(y, parts, joined_masks(parts, along.index));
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
  const auto backward = [=](const Variable& g) {
    return Tensor(x.shape(), Slab{along.index, first, g.value()});
  };
  return keeping_axes(op(y, {{x, backward}}), x, along.index);
}

OneOrMany<Variable> split(const Variable& x, Index parts, int axis) {
  const Index extent = Axis(x.shape(), axis).extent;
  if (parts < 1 || extent % parts != 0)
    throw Error("cannot split axis {} of the shape {} into {} equal parts", axis,
                to_string(x.shape()), parts);
  return split(x, std::vector(parts, extent / parts), axis);
}

OneOrMany<Variable> split(const Variable& x, const std::vector<Index>& sizes, int axis) {
  if (std::reduce(sizes.begin(), sizes.end()) != Axis(x.shape(), axis).extent)
    throw Error("the sizes {} do not add up to axis {} of the shape {}", to_string(sizes), axis,
                to_string(x.shape()));
  OneOrMany<Variable> parts;
  Index first = 0;
  for (const Index size : sizes) {
    parts.push_back(slice(x, axis, first, size));
    first += size;
  }
  return parts;
}

Variable stack(const Variables& parts, int axis) {
  Variables expanded;
  for (const Variable& part : parts) expanded.push_back(expand_dims(part, axis));
  return concatenate(expanded, axis);
}

OneOrMany<Variable> unstack(const Variable& x, int axis) {
  const Axis along(x.shape(), axis);
  Shape shape = x.shape();
  shape.erase(shape.begin() + along.index);
  OneOrMany<Variable> parts;
  for (Index i = 0; i < along.extent; ++i) parts.push_back(reshape(slice(x, axis, i, 1), shape));
  return parts;
}

}  // namespace nn
