#include "nn/train/optimizer.hpp"

#include <atomic>
#include <cmath>

#include "nn/base/error.hpp"
#include "nn/cpu/kernels.hpp"
#include "nn/cpu/parallel.hpp"
#include "nn/ops.hpp"

namespace nn {
namespace {

const Tensor& stored(const Tensor& gradient) {
  return gradient.sparse_rows() ? gradient.sparse_rows()->values : gradient;
}

// Applies a function that keeps zeros at zero, and so keeps a sparse gradient sparse.
template <class Function>
void change(Tensor& gradient, Function function) {
  const Tensor values = function(stored(gradient)).value();
  gradient = gradient.sparse_rows()
                 ? Tensor(gradient.shape(), SparseRows{gradient.sparse_rows()->ids, values})
                 : values;
}

void limit_norm(std::span<Tensor> gradients, float limit) {
  double squares = 0;
  for (const Tensor& gradient : gradients) {
    for (const double value : stored(gradient).values()) squares += value * value;
  }
  const auto factor = static_cast<float>(limit / std::sqrt(squares));
  if (factor >= 1) return;
  for (Tensor& gradient : gradients)
    change(gradient, [&](const Variable& g) { return g * factor; });
}

void clip(std::vector<Tensor>& gradients, const Clipping& limits) {
  for (Tensor& gradient : gradients) {
    if (limits.value > 0) {
      change(gradient,
             [&](const Variable& g) { return minimum(maximum(g, -limits.value), limits.value); });
    }
    if (limits.norm > 0) limit_norm({&gradient, 1}, limits.norm);
  }
  if (limits.global_norm > 0) limit_norm(gradients, limits.global_norm);
}

}  // namespace

Optimizer::Optimizer(Schedule rate, std::vector<float> state, Clipping clip, double decay)
    : learning_rate(std::move(rate)),
      clipping(clip),
      weight_decay(decay),
      initial_state_(std::move(state)) {}

bool Optimizer::apply(std::vector<Tensor> gradients, const Variables& weights) {
  if (gradients.size() != weights.size()) {
    throw Error("the optimizer got {} gradients for {} weights", gradients.size(), weights.size());
  }
  for (std::size_t i = 0; i < weights.size(); ++i) {
    if (gradients[i].shape() == weights[i].shape()) continue;
    throw Error("the optimizer got a gradient of shape {} for a weight of shape {}",
                to_string(gradients[i].shape()), to_string(weights[i].shape()));
  }
  clip(gradients, clipping);
  const auto rate = static_cast<float>(learning_rate.at(iterations));
  bool is_finite = true;
  for (std::size_t i = 0; i < weights.size(); ++i) {
    if (weights[i].is_tracked() && !apply_one(gradients[i], weights[i], rate)) is_finite = false;
  }
  ++iterations;
  return is_finite;
}

bool Optimizer::apply_one(const Tensor& gradient, const Variable& weight, float rate) {
  const auto values = weight.edit();
  std::vector<std::span<float>> states;
  for (Tensor& tensor : state(weight)) states.push_back(tensor.edit());
  const Record& known = record(weight);
  const Index width = gradient.columns();
  const auto decay = static_cast<float>(rate * weight_decay);
  std::atomic<bool> is_finite = true;
  const auto run = [&](Index start, std::span<const float> part,
                       std::vector<std::span<float>>& views) {
    for (std::size_t i = 0; i < states.size(); ++i)
      views[i] = states[i].subspan(start, part.size());
    const auto chunk = values.subspan(start, part.size());
    const std::vector<float> before(chunk.begin(),
                                    known.rate_scales.empty() ? chunk.begin() : chunk.end());
    if (decay != 0) std::ranges::for_each(chunk, [=](float& value) { value -= value * decay; });
    update({chunk, part, views, rate});
    for (Index i = 0; i < std::ssize(before); ++i) {
      const float rate_scale =
          known.rate_scales[known.by_column ? (start + i) % width : (start + i) / width];
      if (rate_scale != 1)
        chunk[i] = rate_scale == 0 ? before[i] : before[i] + rate_scale * (chunk[i] - before[i]);
    }
    // Checking only what changed keeps a step's cost apart from the size of a table.
    if (!kernels::all_finite(chunk)) is_finite = false;
  };

  const SparseRows* sparse = gradient.sparse_rows();
  const auto given = stored(gradient).values();
  if (sparse == nullptr || given.size() == values.size()) {
    parallel_ranges(gradient.size(), 1, [&](Index first, Index last) {
      auto views = states;
      run(first, given.subspan(first, last - first), views);
    });
  } else if (skips_idle_rows()) {
    parallel_ranges(std::ssize(sparse->ids), width, [&](Index first, Index last) {
      auto views = states;
      for (Index i = first; i < last; ++i) {
        const Index ahead = sparse->ids[std::min(i + 12, last - 1)] * width;
        kernels::prefetch(&values[ahead], width);
        for (const auto& kept : states) kernels::prefetch(&kept[ahead], width);
        run(sparse->ids[i] * width, given.subspan(i * width, width), views);
      }
    });
  } else {
    // Every row moves, but the table-sized gradient is only ever made a chunk at a time.
    parallel_ranges(gradient.rows(), width, [&](Index first, Index last) {
      auto views = states;
      std::vector<float> part((last - first) * width);
      for (auto id = std::ranges::lower_bound(sparse->ids, first);
           id != sparse->ids.end() && *id < last; ++id) {
        std::copy_n(&given[(id - sparse->ids.begin()) * width], width,
                    &part[(*id - first) * width]);
      }
      run(first * width, part, views);
    });
  }
  return is_finite;
}

void Optimizer::set_rate_scales(const Variable& table, std::vector<float> rate_scales,
                                bool by_column) {
  const Index count = by_column ? table.value().columns() : table.value().rows();
  if (std::ssize(rate_scales) != count)
    throw Error("{} factors do not fit a table of shape {}", rate_scales.size(),
                to_string(table.shape()));
  record(table).rate_scales = std::move(rate_scales);
  record(table).by_column = by_column;
}

Optimizer::Record& Optimizer::record(const Variable& weight) {
  for (Record& known : records_) {
    if (known.weight.same_as(weight)) return known;
  }
  Record& added = records_.emplace_back(Record{weight});
  for (const float start : initial_state_) {
    added.state.push_back(start == 0 ? Tensor::zeros(weight.shape())
                                     : Tensor::full(weight.shape(), start));
  }
  return added;
}

}  // namespace nn
