// From a plan's windows to the hidden rows of its steps, and from their changes back to the table.
#include "models/engines/fused/kernel.hpp"

#include <algorithm>
#include <bit>
#include <climits>
#include <cstring>

#include "nn/cpu/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "models/engines/fused/kernel.cpp"
#include <hwy/foreach_target.h>
// These must follow it.
#include "models/engines/fused/bag_sums.hpp"
#include "models/engines/fused/context_sums.hpp"
#include "models/engines/fused/step.hpp"

HWY_BEFORE_NAMESPACE();
namespace models::HWY_NAMESPACE {
namespace {

class Runner {
 public:
  Runner(Plan& plan, const Tables& tables, float rate)
      : plan_(plan),
        tables_(tables),
        input_(tables.input),
        stride_(padded(tables.width)),
        width_(in_whole_vectors(tables.width)),
        rate_(rate),
        scratch_(most_rows + 1 + (plan.averages ? plan.windows_of_block(0).size() : 0), stride_),
        ahead_(stride_),
        stepper_(plan, tables, rate, ahead_) {
    for (int r = 0; r < most_rows; ++r) spare_[r] = scratch_[r];
    for (Index r = most_rows + 1; r < scratch_.size(); ++r) means_.push_back(scratch_[r]);
    if (plan.bags) bags_.emplace(plan, tables);
    if (plan.averages) contexts_.emplace(plan.windows, tables.width);
  }

  Losses run() {
    for (Index block = 0; plan_.windows_of_block(block).size() > 0; ++block) {
      const Range windows = plan_.windows_of_block(block);
      const Range steps = Range{0, plan_.steps()}.piece(block, plan_.steps_per_block());
      if (bags_) input_ = bags_->add_up(windows);
      plan_.averages ? cbow(steps, windows) : skip_gram(steps);
      if (bags_ && rate_ != 0) bags_->spread_changes();
    }
    return stepper_.losses();
  }

 private:
  float* input_row(Index position) const {
    return input_.values + plan_.windows.tokens[position] * stride_;
  }

  HWY_INLINE void ask_for_outputs(Index step) {
    ahead_.finish();
    if (step >= plan_.steps()) return;
    for (Index j = plan_.starts[step]; j < plan_.starts[step + 1]; ++j)
      ahead_.add(tables_.output.values + plan_.rows[j] * stride_);
  }

  // The rows that this step of skip-gram is the first to need. Bags are in the cache already.
  HWY_INLINE void ask_for_inputs(Index step) {
    if (step >= plan_.steps() || bags_) return;
    constexpr Index beyond_most_windows = 12;
    const auto& [tokens, windows] = plan_.windows;
    const StepWindows own = plan_.windows_of(step);
    for (int w = 0; w < own.count; ++w)
      ahead_.add(input_row(
          std::min(windows[own[w]].centre + beyond_most_windows, std::ssize(tokens) - 1)));
  }

  // The mean of each context is one hidden row, and each word gets the whole of its gradient.
  void cbow(Range steps, Range windows) {
    const auto block = std::span(plan_.windows.list).subspan(windows.first, windows.size());
    contexts_->average(block, input_.values, means_.data());
    for (Index step = steps.first; step < steps.last; ++step) {
      ask_for_outputs(step + 1);
      // A mean's place is taken by its change, and the mean's row is the next step's to fill.
      const StepWindows own = plan_.windows_of(step);
      float* changes[most_rows];
      for (int w = 0; w < own.count; ++w) {
        changes[w] = spare_[w];
        std::swap(spare_[w], means_[own[w] - windows.first]);
      }
      const Hidden hidden{{spare_, own.count}, changes};
      const Range rows = plan_.rows_of(step);
      if (plan_.turns.empty()) {
        stepper_.learn_centres(hidden, rows.first);
        stepper_.learn(hidden, rows, own.count, {rows.first + own.count, rows.last});
      } else {
        std::fill_n(changes[0], width_, 0.0F);
        stepper_.learn(hidden, rows, own.count, rows);
      }
    }
    if (rate_ != 0) contexts_->spread(block, means_.data(), input_);
    stepper_.losses().examples += windows.size();
  }

  void skip_gram(Range steps) {
    for (Index step = steps.first; step < steps.last; ++step) {
      ask_for_outputs(step + 2);
      ask_for_inputs(step + 2);
      skip_gram_step(step);
    }
  }

  // Each word of any of the contexts is one hidden row.
  HWY_INLINE void skip_gram_step(Index step) {
    const StepWindows own = plan_.windows_of(step);
    Window windows[skip_gram_windows_per_step]{};
    int position = INT_MAX;
    int end = 0;
    for (int w = 0; w < own.count; ++w) {
      const Window window = windows[w] = plan_.windows.list[own[w]];
      position = std::min(position, window.first);
      end = std::max(end, window.last);
      stepper_.losses().examples += window.last - window.first - 1;
    }
    while (position < end) {
      float* sinks[most_rows];
      unsigned members[most_rows];
      float rate_scales[most_rows];
      int rows = 0;
      const int start = position;
      std::uint64_t words = 0;  // A bit for each, which is enough to tell many from few.
      for (; position < end && rows < most_rows; ++position) {
        // There are no branches here, because none could be predicted.
        unsigned bits = 0;
        for (int w = 0; w < skip_gram_windows_per_step; ++w) {
          const auto [first, centre, last] = windows[w];
          bits |= unsigned(position >= first) * (position < last) * (position != centre) << w;
        }
        const Id token = plan_.windows.tokens[position];
        members[rows] = bits;
        rate_scales[rows] = input_.rate_scale(token);
        // A frozen row's change is thrown away. Even adding 0 could alter the sign of a zero.
        sinks[rows] = rate_scales[rows] > 0 ? input_row(position) : scratch_[most_rows];
        // A copy, so that the output rows change by the values from before the step.
        std::memcpy(spare_[rows], input_row(position), width_ * sizeof(float));
        rows += bits != 0 ? 1 : 0;
        words |= std::uint64_t{1} << token % 64;
      }
      const float variety =
          static_cast<float>(std::popcount(words)) / static_cast<float>(position - start);
      const Hidden hidden{
          {spare_, rows}, sinks, members, input_.rate_scales ? rate_scales : nullptr, variety};
      stepper_.learn(hidden, plan_.rows_of(step), own.count, plan_.rows_of(step));
    }
  }

  const Plan& plan_;
  Tables tables_;
  ScaledTable input_;  // With bags, the small table of the present block.
  Index stride_;
  Index width_;
  float rate_;
  ScratchRows scratch_;
  float* spare_[most_rows]{};  // For the hidden rows of a step.
  std::vector<float*> means_;  // Of the block's contexts; after a context's step, its change.
  Prefetcher ahead_;
  Stepper stepper_;
  std::optional<BagSums> bags_;
  std::optional<ContextSums> contexts_;
};

}  // namespace

Losses run_plan(Plan& plan, const Tables& tables, float rate) {
  return Runner(plan, tables, rate).run();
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
