// The functions of tensor.hpp that deal in ids and positions.
#include <algorithm>
#include <cmath>

#include "nn/base/error.hpp"
#include "nn/core/tensor.hpp"
#include "nn/cpu/kernels.hpp"
#include "nn/cpu/parallel.hpp"

namespace nn {
namespace {

constexpr Id largest_float_id = 1 << 24;

}  // namespace

Tensor one_hot(const std::vector<Id>& ids, Index depth) {
  Entries entries;
  for (const Id id : ids) {
    if (id != -1) entries.add(id, 1);
    entries.end_row();
  }
  return {{std::ssize(ids), depth}, std::move(entries)};
}

Tensor one_hot_of(const Tensor& ids, Index depth) {
  std::vector<Id> whole;
  whole.reserve(ids.size());
  for (const float id : ids.values()) {
    if (id != std::floor(id) || std::abs(id) > largest_float_id) {
      throw Error("an id must be a whole number up to {}, not {}", largest_float_id, id);
    }
    whole.push_back(static_cast<Id>(id));
  }
  Shape shape = ids.shape();
  shape.push_back(depth);
  return one_hot(whole, depth).reshaped(shape);
}

Tensor ids(const std::vector<Id>& values, Shape shape) {
  Tensor result = Tensor::uninitialized({std::ssize(values)});
  std::ranges::transform(values, result.edit().begin(), [](Id id) {
    if (id > largest_float_id) throw Error("id {} is too large for a float; use one_hot", id);
    return static_cast<float>(id);
  });
  return result.reshaped(std::move(shape));
}

Tensor ragged_ids(const std::vector<std::vector<Id>>& lists, Index width) {
  if (width == any_length) {
    width = 1;
    for (const auto& list : lists) width = std::max(width, std::ssize(list));
  }
  std::vector<Id> padded(lists.size() * width, -1);
  for (Index i = 0; i < std::ssize(lists); ++i) {
    if (std::ssize(lists[i]) > width) {
      throw Error("list {} has {} ids, more than the width of {}", i, lists[i].size(), width);
    }
    std::ranges::copy(lists[i], padded.begin() + i * width);
  }
  return ids(padded, {std::ssize(lists), width});
}

Tensor take(const Tensor& tensor, std::span<const Index> positions) {
  Shape shape = tensor.shape();
  for (const Index position : positions) {
    if (shape.empty() || position < 0 || position >= shape[0]) {
      throw Error("position {} is outside the shape {}", position, to_string(shape));
    }
  }
  const Index items = std::max<Index>(shape.at(0), 1);
  shape[0] = std::ssize(positions);
  if (const Entries* all = tensor.entries(); all && tensor.rank() > 1) {
    const Index rows = tensor.rows() / items;
    Entries taken;
    for (const Index position : positions) {
      for (Index r = position * rows; r < (position + 1) * rows; ++r) {
        taken.add_row(*all, r);
        taken.end_row();
      }
    }
    return {shape, std::move(taken)};
  }
  const Index width = tensor.size() / items;
  const float* from = tensor.values().data();
  Tensor result = Tensor::uninitialized(shape);
  float* to = result.edit().data();
  for (const Index position : positions) to = std::copy_n(from + position * width, width, to);
  return result;
}

std::vector<Id> argmax(const Tensor& tensor) {
  std::vector<Id> best(tensor.rows());
  const Index width = tensor.columns();
  if (const Entries* entries = tensor.entries()) {
    for (Index r = 0; r < std::ssize(best); ++r) {
      const Index first = entries->starts[r];
      const bool is_one_hot = entries->starts[r + 1] == first + 1 && entries->weights[first] > 0;
      best[r] =
          is_one_hot
              ? entries->columns[first]
              : argmax({{width}, take(tensor.reshaped({-1, width}), std::array{r}).values()})[0];
    }
    return best;
  }
  const float* values = tensor.values().data();
  parallel_ranges(tensor.rows(), width, [&](Index first, Index last) {
    kernels::argmax(values + first * width, last - first, width, best.data() + first);
  });
  return best;
}

}  // namespace nn
