#include <algorithm>
#include <numeric>

#include "nn/cpu/kernels.hpp"
#include "nn/cpu/parallel.hpp"
#include "nn/eigen.hpp"
#include "nn/ops.hpp"
#include "nn/ops/axes.hpp"
#include "nn/ops/masks.hpp"

namespace nn {
namespace {

// Summing neighbouring sparse rows only means forgetting where each ends.
Tensor merge_rows(const Tensor& x, const Axis& axis) {
  Entries merged = *x.entries();
  for (Index r = 0; r <= axis.outer; ++r) merged.starts[r] = merged.starts[r * axis.extent];
  merged.starts.resize(axis.outer + 1);
  return {axis.with_extent(x.shape(), 1), std::move(merged)};
}

Tensor add_along(const Tensor& x, const Axis& axis) {
  if (x.size() == 0) return Tensor::zeros(axis.with_extent(x.shape(), 1));
  if (x.entries() && axis.index == x.rank() - 2) return merge_rows(x, axis);
  Tensor result = Tensor::uninitialized(axis.with_extent(x.shape(), 1));
  const float* from = x.values().data();
  float* to = result.edit().data();
  constexpr Index strip = 2048;
  const Index strips = divide_up(axis.inner, strip);
  parallel_ranges(
      axis.outer * strips, axis.extent * std::min(axis.inner, strip), [&](Index first, Index last) {
        for (Index task = first; task < last; ++task) {
          const Index item = task / strips;
          const Index start = task % strips * strip;
          const float* block = from + item * axis.extent * axis.inner + start;
          if (axis.inner == 1) {
            to[item] = Eigen::Map<const Eigen::ArrayXf>(block, axis.extent).sum();
          } else {
            kernels::add_rows(block, axis.extent, axis.inner, std::min(strip, axis.inner - start),
                              to + item * axis.inner + start);
          }
        }
      });
  return result;
}

thread_local Index mask_calls = 0;

bool is_masked_along(const Variable& x, const Axis& axis) {
  return x.has_mask() && axis.index < x.mask().rank();
}

// With this in place of its padding. One-hots stay sparse.
Variable filled(const Variable& x, float filler) {
  if (!x.has_padding()) return x;
  const Tensor mask = aligned_with(x.mask(), x);
  return filler == 0 && x.value().entries() ? x * mask : where(mask, x, filler);
}

// How many real values there are along an axis that the mask covers, to go with their reduction.
Tensor real_counts(const Variable& x, const Axis& axis, bool keep_axis) {
  return sum(aligned_with(x.mask(), x), axis.index, keep_axis).value();
}

// Makes a reduction from its value and its gradient, both written as if the axis were kept.
template <class Backward>
Variable reduction(const Variable& x, const Axis& axis, bool keep_axis, const Tensor& kept,
                   Backward backward) {
  Shape shape = kept.shape();
  if (!keep_axis) shape.erase(shape.begin() + axis.index);
  const Variable result =
      op(kept.reshaped(shape),
         {{x, [=](const Variable& g) { return backward(g.value().reshaped(kept.shape())); }}});
  Tensor mask = x.mask();
  if (is_masked_along(x, axis))  // Of (batch, sentences, words), the sentences remain.
    mask = mask.rank() > 2 ? max(mask, axis.index, keep_axis).value() : Tensor();
  return result.with_mask(mask, x.padding());
}

Variable scaled_total(const Variable& x, double factor) {
  const auto values = x.value().values();
  const double total =
      std::reduce(values.begin(), values.end(), 0.0, [](double a, double b) { return a + b; });
  return op(Tensor::full({}, static_cast<float>(total * factor)),
            {{x,
              [=](const Variable& g) {
                return Tensor::full(x.shape(), static_cast<float>(g.value().item() * factor));
              }}})
      .with_mask({}, x.padding());
}

}  // namespace

Variable sum(const Variable& x) { return keeping_axes(scaled_total(x, 1), x, 0); }

Variable mean(const Variable& x) {
  if (const Tensor mask = x.mask()) {
    const double real = sum(mask).value().item() * static_cast<double>(x.value().size()) /
                        static_cast<double>(std::max<Index>(mask.size(), 1));
    return scaled_total(filled(x, 0), 1 / std::max(real, 1.0));
  }
  return scaled_total(x, 1 / static_cast<double>(std::max<Index>(x.value().size(), 1)));
}

Variable sum(const Variable& x, int axis, bool keep_axis) {
  const Axis along(x.shape(), axis);
  const Variable real = is_masked_along(x, along) ? filled(x, 0) : x;
  return reduction(real, along, keep_axis, add_along(real.value(), along),
                   [=](const Variable& g) { return broadcast_to(g, x.shape()); });
}

Variable mean(const Variable& x, int axis, bool keep_axis) {
  const Axis along(x.shape(), axis);
  if (is_masked_along(x, along))
    return sum(x, axis, keep_axis) * (1 / maximum(real_counts(x, along, keep_axis), 1));
  return sum(x, axis, keep_axis) * (1.0F / static_cast<float>(along.extent));
}

Variable max(const Variable& x, int axis, bool keep_axis) {
  const auto larger = [](float a, float b) { return a < b || std::isnan(b) ? b : a; };
  const Axis along(x.shape(), axis);
  const bool skips_padding = is_masked_along(x, along) && x.has_padding();
  const Variable real = skips_padding ? filled(x, -INFINITY) : x;
  Tensor y = Tensor::zeros(along.with_extent(real.shape(), 1));
  const Tensor slabs = real.value().reshaped({along.outer * along.extent, along.inner});
  for (Index i = 0; i < along.outer && along.extent > 0; ++i) {
    Eigen::Map<Eigen::RowVectorXf>(y.edit().data() + i * along.inner, along.inner) =
        as_matrix(slabs).middleRows(i * along.extent, along.extent).colwise().redux(larger);
  }
  const Variable largest = reduction(real, along, keep_axis, y, [=](const Variable& g) {
    const Variable winners = 1 - greater(y, real);
    return g * winners / sum(winners, axis, true);
  });
  return skips_padding ? where(real_counts(real, along, keep_axis), largest, 0) : largest;
}

Tensor aligned_with(const Tensor& leading, const Variable& x) {
  Shape shape = leading.shape();
  if (!starts_with(x.shape(), shape))
    throw Error("the shape {} is not the start of the shape {}", to_string(shape),
                to_string(x.shape()));
  shape.resize(x.shape().size(), 1);
  return leading.reshaped(shape);
}

Variable without_padding(const Variable& losses, const Variable& targets) {
  const Tensor mask = padding_mask(targets).reshaped(losses.shape());
  return std::ranges::count(mask.values(), 0) == 0 ? losses : (losses * mask).with_mask(mask);
}

Index padding_mask_calls() { return mask_calls; }

Tensor padding_mask(const Variable& x) {
  ++mask_calls;
  if (x.mask() && x.mask().rank() + 1 == x.value().rank()) return aligned_with(x.mask(), x);
  Tensor mask = Tensor::uninitialized(Axis(x.shape(), -1).with_extent(x.shape(), 1));
  const Entries* entries = x.value().entries();
  const auto flags = mask.edit();
  for (Index r = 0; r < mask.size(); ++r) {
    const auto row =
        entries ? std::span(entries->weights)
                      .subspan(entries->starts[r], entries->starts[r + 1] - entries->starts[r])
                : x.value().row(r);
    flags[r] = std::ranges::any_of(row, [](float value) { return value != 0; }) ? 1 : 0;
  }
  return mask;
}

}  // namespace nn
