// A step is three small matrix products. With hidden rows H and output rows O:
//
//     scores = H · Oᵀ,    G = -rate · dloss/dscores,    H += G · O,    O += Gᵀ · H
#include "models/engines/fused/kernel.hpp"

#include <algorithm>
#include <bit>
#include <climits>
#include <cstring>

#include "nn/cpu/buffer.hpp"
#include "nn/cpu/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "models/engines/fused/kernel.cpp"
#include <hwy/foreach_target.h>
// These must follow it.
#include "models/engines/fused/bag_sums.hpp"

HWY_BEFORE_NAMESPACE();
namespace models::HWY_NAMESPACE {
namespace {

// log(1 + x) for x from 0 to 1, to seven digits.
HWY_INLINE Vector log_one_plus(Vector x) {
  Vector series = splat(0.0052534578F);
  for (const float term : {-0.029588507F, 0.078361668F, -0.1367477F, 0.19111431F, -0.2484437F,
                           0.33319271F, -0.49999502F, 1.0F})
    series = hn::MulAdd(series, x, splat(term));
  return hn::Mul(series, x);
}

class Runner {
 public:
  Runner(const Plan& plan, const Tables& tables, float rate)
      : plan_(plan),
        tables_(tables),
        stride_(padded(tables.width)),
        width_(nn::divide_up(tables.width, lanes) * lanes),
        rate_(rate),
        scratch_(nn::allocate_floats((most_rows + 1) * stride_ + 16, true)),
        ahead_(stride_) {
    float* const aligned =
        scratch_.get() + (-reinterpret_cast<std::uintptr_t>(scratch_.get()) / 4) % 16;
    for (int r = 0; r < most_rows; ++r) hidden_[r] = aligned + r * stride_;
    discard_ = aligned + most_rows * stride_;
  }

  Losses run(Range steps) {
    for (Index step = steps.first; step < steps.last; ++step) {
      look_ahead(step + 2);
      plan_.averages ? cbow(step) : skip_gram(step);
    }
    return totals_;
  }

 private:
  std::span<const Window> windows_of(Index step) const {
    const auto rest = std::span(plan_.windows.list).subspan(step * plan_.windows_per_step);
    return rest.first(std::min<Index>(plan_.windows_per_step, std::ssize(rest)));
  }

  float* input_row(Index position) const {
    return tables_.input.values + plan_.windows.tokens[position] * stride_;
  }

  float rate_scale(Index position) const {
    return tables_.input.rate_scale(plan_.windows.tokens[position]);
  }

  // Where the change of an input row goes. Even adding 0 could alter a bit: the sign of a zero.
  float* sink(Index position) const {
    return rate_scale(position) > 0 ? input_row(position) : discard_;
  }

  HWY_INLINE void look_ahead(Index step) {
    constexpr Index beyond_most_windows = 12;
    if (step >= plan_.steps()) return;
    ahead_.finish();
    for (Index j = plan_.starts[step]; j < plan_.starts[step + 1]; ++j)
      ahead_.add(tables_.output.values + plan_.rows[j] * stride_);
    const Index last = std::ssize(plan_.windows.tokens) - 1;
    for (const Window& window : windows_of(step))
      ahead_.add(input_row(std::min(window.centre + beyond_most_windows, last)));
  }

  // Each word of any of the contexts is one hidden row.
  HWY_INLINE void skip_gram(Index step) {
    Window windows[most_windows_per_step]{};
    int position = INT_MAX;
    int end = 0;
    for (int w = 0; const Window& window : windows_of(step)) {
      windows[w++] = window;
      position = std::min(position, window.first);
      end = std::max(end, window.last);
      totals_.examples += window.last - window.first - 1;
    }
    while (position < end) {
      float* sinks[most_rows];
      int rows = 0;
      const int start = position;
      std::uint64_t words = 0;  // A bit for each, which is enough to tell many from few.
      for (; position < end && rows < most_rows; ++position) {
        // There are no branches here, because none could be predicted.
        unsigned members = 0;
        for (int w = 0; w < most_windows_per_step; ++w) {
          const auto [first, centre, last] = windows[w];
          members |= unsigned(position >= first) * (position < last) * (position != centre) << w;
        }
        members_[rows] = members;
        sinks[rows] = sink(position);
        rate_scales_[rows] = rate_scale(position);
        // A copy, so that the output rows change by the values from before the step.
        std::memcpy(hidden_[rows], input_row(position), width_ * sizeof(float));
        rows += members != 0 ? 1 : 0;
        words |= std::uint64_t{1} << plan_.windows.tokens[position] % 64;
      }
      variety_ = static_cast<float>(std::popcount(words)) / static_cast<float>(position - start);
      learn(step, {sinks, rows});
    }
  }

  // The mean of each context is one hidden row, and each word gets the whole of its gradient.
  HWY_INLINE void cbow(Index step) {
    const auto windows = windows_of(step);
    const int count = static_cast<int>(windows.size());
    const Rows changes{hidden_ + count, count};
    std::memset(hidden_[0], 0, 2 * count * stride_ * sizeof(float));
    for (int w = 0; w < count; ++w) {
      const auto [first, centre, last] = windows[w];
      const float share = 1.0F / static_cast<float>(last - first - 1);
      for (int i = first; i < last - 1; ++i)
        add_row(hidden_[w], share, input_row(i < centre ? i : i + 1));
      members_[w] = 1U << w;
      rate_scales_[w] = 1;
    }
    learn(step, changes);
    for (int w = 0; w < count && rate_ != 0; ++w) {
      const auto [first, centre, last] = windows[w];
      for (int i = first; i < last - 1; ++i) {
        const int position = i < centre ? i : i + 1;
        add_row(sink(position), rate_scale(position), changes.at[w]);
      }
    }
    totals_.examples += count;
  }

  HWY_INLINE void add_row(float* to, float factor, const float* from) {
    ahead_.next();
    add_scaled(to, factor, from, width_);
  }

  // Trains the hidden rows against the step's output rows, and adds their changes to `sinks`.
  void learn(Index step, Rows sinks) {
    const Rows hidden{hidden_, sinks.count};
    const Index end = plan_.starts[step + 1];
    for (Index first = plan_.starts[step]; first < end; first += grid_columns) {
      float* rows[grid_columns];
      const Rows outputs{rows, static_cast<int>(std::min<Index>(grid_columns, end - first))};
      for (int j = 0; j < grid_columns; ++j)
        rows[j] = tables_.output.values + plan_.rows[std::min(first + j, end - 1)] * stride_;

      find_labels(hidden.count, {first, end});
      dot_products(hidden, outputs, grid_, width_, ahead_);
      scores_to_steps(hidden.count);
      if (rate_ == 0) continue;
      clip(hidden.count,
           static_cast<float>(outputs.count) / static_cast<float>(end - plan_.starts[step]));
      const bool is_scaled =
          tables_.input.rate_scales != nullptr || tables_.output.rate_scales != nullptr;
      if (is_scaled) scale_rates(hidden.count, {first, first + outputs.count});
      add_product<false>(sinks, is_scaled ? input_grid_ : grid_, outputs, width_, ahead_);
      add_product<true>(outputs, grid_, hidden, width_, ahead_);
    }
  }

  // The changes of a step add up where its rows are alike, as when a song is played twenty times in
  // a row. Unchecked, each table would then throw the other further out. `share` is the grid's part
  // of the step.
  HWY_INLINE void clip(int rows, float share) {
    float columns[grid_columns]{};
    for (int r = 0; r < rows; ++r) {
      for (int j = 0; j < grid_columns; ++j) columns[j] += std::abs(grid_[r][j]);
    }
    float square = 0;
    for (const float sum : columns) square += sum * sum;
    const float most = share * variety_ * plan_.longest_step * plan_.longest_step;
    if (!(square > most)) return;
    const float scale = std::sqrt(most / square);
    for (int r = 0; r < rows; ++r) {
      for (float& value : grid_[r]) value *= scale;
    }
  }

  // The hidden rows' steps go to `input_grid_`, and the output rows' stay in `grid_`.
  void scale_rates(int rows, Range asked) {
    for (Index j = 0; j < asked.size(); ++j) {
      const float output_scale = tables_.output.rate_scale(plan_.rows[asked.first + j]);
      for (int r = 0; r < rows; ++r) {
        input_grid_[r][j] = grid_[r][j] * rate_scales_[r];
        grid_[r][j] *= output_scale;
      }
    }
  }

  // A word in three windows meets their shared negative samples three times: its label is -3.
  HWY_INLINE void find_labels(int rows, Range asked) {
    constexpr int sets = 1 << most_windows_per_step;
    alignas(32) float of_set[sets][grid_columns];
    constexpr hn::CappedTag<float, grid_columns> part;
    for (int j = 0; j < grid_columns; j += hn::MaxLanes(part)) {
      hn::Store(hn::Zero(part), part, of_set[0] + j);
      const auto is_asked = hn::FirstN(part, std::clamp<Index>(asked.size() - j, 0, grid_columns));
      for (int w = 0; w < most_windows_per_step; ++w) {
        const auto own =
            hn::IfThenElseZero(is_asked, hn::LoadU(part, &plan_.labels[w][asked.first + j]));
        for (int set = 0; set < 1 << w; ++set)
          hn::Store(hn::Add(hn::Load(part, of_set[set] + j), own), part, of_set[set | 1 << w] + j);
      }
    }
    members_[rows] = 0;  // A vector may span two rows.
    for (int r = 0; r <= rows; ++r) {
      for (int j = 0; j < grid_columns; j += hn::MaxLanes(part))
        hn::Store(hn::Load(part, of_set[members_[r]] + j), part, labels_[r] + j);
    }
  }

  // Each score becomes rate · label · sigmoid(-margin), where the margin is the score with the
  // label's sign. Its loss is |label| · log(1 + e^-margin).
  HWY_INLINE void scores_to_steps(int rows) {
    Vector loss = splat(0);
    Vector count = splat(0);
    for (int i = 0; i < rows * grid_columns; i += lanes) {
      float* const scores = grid_[i / grid_columns] + i % grid_columns;
      const Vector label = load(labels_[i / grid_columns] + i % grid_columns);
      const Vector score = hn::IfThenZeroElse(hn::Eq(label, splat(0)), load(scores));
      const Vector margin = hn::Xor(score, hn::And(label, hn::SignBit(tag)));
      const Vector power = exp_of_negative(hn::Neg(hn::Abs(margin)));
      const Vector doubt = hn::Div(hn::IfThenElse(hn::Gt(margin, splat(0)), power, splat(1)),
                                   hn::Add(power, splat(1)));
      store(hn::Mul(doubt, hn::Mul(label, splat(rate_))), scores);
      const Vector each =
          hn::MulAdd(hn::Sub(hn::Abs(margin), margin), splat(0.5F), log_one_plus(power));
      loss = hn::MulAdd(hn::Abs(label), each, loss);
      count = hn::Add(count, hn::Abs(label));
    }
    totals_.loss += lane_sum(loss);
    totals_.labels += static_cast<Index>(lane_sum(count));
  }

  alignas(64) Grid grid_{};
  alignas(64) Grid labels_{};
  Grid input_grid_{};
  float variety_ = 1;  // The share of the hidden rows that are different words.
  float rate_scales_[most_rows]{};
  unsigned members_[most_rows + 1]{};  // For each hidden row, a bit for each window that it is in.
  const Plan& plan_;
  Tables tables_;
  Index stride_;
  Index width_;  // In whole vectors.
  float rate_;
  nn::Buffer scratch_;
  float* hidden_[most_rows]{};
  float* discard_;  // For a frozen row's change.
  Prefetcher ahead_;
  Losses totals_;
};

}  // namespace

Losses run_plan(Plan& plan, const Tables& tables, float rate) {
  const Range all{0, plan.steps()};
  if (!plan.bags) return Runner(plan, tables, rate).run(all);
  Losses total;
  BagSums sums(plan, tables);
  for (Index i = 0; i < nn::divide_up(all.size(), steps_per_bag_sum); ++i) {
    const Range steps = all.piece(i, steps_per_bag_sum);
    total += Runner(plan, sums.add_up(steps), rate).run(steps);
    if (rate != 0) sums.spread_changes();
  }
  return total;
}

const char* instruction_set() { return hwy::TargetName(HWY_TARGET); }

}  // namespace models::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE

#ifdef __has_feature
#if __has_feature(thread_sanitizer)
// The one race that is by design: threads add to rows of the two tables without locks (Hogwild).
// A lost change is as harmless as any other noise in stochastic gradient descent.
extern "C" const char* __tsan_default_suppressions() {
  return "race:models/engines/fused/kernel.cpp";
}
#endif
#endif

namespace models {

HWY_EXPORT(run_plan);
HWY_EXPORT(instruction_set);

Losses run_plan(Plan plan, const Tables& tables, float rate) {
  return HWY_DYNAMIC_DISPATCH(run_plan)(plan, tables, rate);
}

const char* instruction_set() { return HWY_DYNAMIC_DISPATCH(instruction_set)(); }

}  // namespace models
#endif
