#include "models/engines/fused/workers.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "models/engines/fused/merge.hpp"
#include "nn/base/stopwatch.hpp"
#include "nn/cpu/kernels.hpp"
#include "nn/cpu/parallel.hpp"

namespace models {

Losses side_by_side(Index count, const std::function<Losses(Index)>& task) {
  std::vector<Losses> parts(count);
  nn::parallel_for(count, [&](Index i) { parts[i] = task(i); });
  Losses total;
  for (const Losses& part : parts) total += part;
  return total;
}

ScaledTable Workers::Copies::borrow(std::vector<Id>& uses, ScaledTable table, Index height,
                                    Index stride) {
  // One bit for each row gives the ids in order, with no sorting.
  std::vector<std::uint64_t> used(nn::divide_up(height, 64));
  for (const Id id : uses) used[id / 64] |= std::uint64_t{1} << id % 64;
  thread_local std::vector<Id> places;
  places.resize(std::max(height, std::ssize(places)));
  ids.clear();
  for (Index i = 0; i < std::ssize(used); ++i) {
    for (auto bits = used[i]; bits != 0; bits &= bits - 1) {
      const auto id = static_cast<Id>(i * 64 + std::countr_zero(bits));
      places[id] = static_cast<Id>(ids.size());
      ids.push_back(id);
    }
  }
  for (Id& id : uses) id = places[id];

  const Index count = std::ssize(ids);
  if (count > capacity) {
    capacity = count + count / 16;
    values = nn::allocate_floats(capacity * stride, false);
  }
  for (Index i = 0; i < count; ++i) {
    nn::kernels::prefetch(table.values + ids[std::min(i + 8, count - 1)] * stride, stride);
    std::memcpy(&values[i * stride], table.values + ids[i] * stride, stride * sizeof(float));
  }
  if (table.rate_scales == nullptr) return {values.get()};
  rate_scales.clear();
  for (const Id id : ids) rate_scales.push_back(table.rate_scales[id]);
  return {values.get(), rate_scales.data()};
}

Index Workers::Copies::place_of(Index id) const {
  return std::ranges::lower_bound(ids, id) - ids.begin();
}

Losses Workers::round(const Tables& tables, Momenta& momentum,
                      const std::function<Plan(Index)>& make_plan, float rate) {
  if (workers_.size() == 1) return run_plan(make_plan(0), tables, rate);
  const Index stride = padded(tables.width);
  const Range inputs{0, momentum[0].rows()};
  const Range outputs{0, momentum[1].rows()};
  const Losses total = side_by_side(std::ssize(workers_), [&](Index i) {
    auto& [input, output] = workers_[i];
    Plan plan = make_plan(i);
    const Tables copies{input.borrow(plan.input_rows(), tables.input, inputs.size(), stride),
                        output.borrow(plan.rows, tables.output, outputs.size(), stride),
                        tables.width};
    return run_plan(std::move(plan), copies, rate);
  });

  const nn::Stopwatch merging;
  constexpr Index stripe = 512;
  float* const input_momentum = momentum[0].edit().data();
  float* const output_momentum = momentum[1].edit().data();
  for (auto& has_momentum : has_momentum_) has_momentum.resize(inputs.size(), 1);
  nn::parallel_for(nn::divide_up(inputs.size(), stripe), [&](Index i) {
    merge(&Worker::input, tables.input, input_momentum, has_momentum_[0], inputs.piece(i, stripe),
          stride, rate);
    merge(&Worker::output, tables.output, output_momentum, has_momentum_[1],
          outputs.piece(i, stripe), stride, rate);
  });
  merge_seconds_ += merging.seconds();
  return total;
}

void Workers::merge(Copies Worker::* copies, ScaledTable table, float* momentum,
                    std::vector<char>& has_momentum, Range rows, Index stride, float rate) const {
  const Index room = std::ssize(workers_);
  std::vector<const float*> found(rows.size() * room);
  std::vector<std::size_t> counts(rows.size());
  for (const Worker& worker : workers_) {
    const Copies& own = worker.*copies;
    for (Index i = own.place_of(rows.first), end = own.place_of(rows.last); i < end; ++i) {
      const Index row = own.ids[i] - rows.first;
      found[row * room + counts[row]++] = &own.values[i * stride];
    }
  }
  const auto copies_of = [&](Index id) {
    return std::span(&found[(id - rows.first) * room], counts[id - rows.first]);
  };

  std::vector<float> sum(stride);
  std::vector<float> zeros(
      stride);  // In place of most rows of `momentum`, which need not be fetched.
  for (Index id = rows.first; id < rows.last; ++id) {
    if (const Index soon = id + 4; soon < rows.last && !copies_of(soon).empty()) {
      nn::kernels::prefetch(table.values + soon * stride, stride);
      if (has_momentum[soon] != 0) nn::kernels::prefetch(momentum + soon * stride, stride);
      for (const float* copy : copies_of(soon)) nn::kernels::prefetch(copy, stride);
    }
    if (copies_of(id).empty() || table.rate_scale(id) == 0) continue;
    float* const row = table.values + id * stride;
    const float share =
        sum_changes(row, copies_of(id), rate * table.rate_scale(id), sum.data(), stride);
    apply_change(row, has_momentum[id] != 0 || share > 0 ? momentum + id * stride : zeros.data(),
                 sum.data(), share, stride);
    has_momentum[id] = share > 0 ? 1 : 0;
  }
}

}  // namespace models
