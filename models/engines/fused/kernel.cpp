#include "models/engines/fused/kernel.hpp"

#include <algorithm>

#include "nn/cpu/buffer.hpp"
#include "nn/cpu/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "models/engines/fused/kernel.cpp"
#include <hwy/foreach_target.h>
// This must follow it.
#include <hwy/contrib/math/math-inl.h>

#include "nn/cpu/vector_math.hpp"

HWY_BEFORE_NAMESPACE();
namespace models::HWY_NAMESPACE {
namespace {

using namespace nn::HWY_NAMESPACE;

// A block is some hidden rows, all asked the same few questions. Its scores lie in a grid with
// eight slots for each hidden row. Only AVX-512 has the registers to use all eight.
constexpr int slots = 8;
constexpr int most_questions = lanes == 16 ? 8 : 6;
constexpr int most_rows = 16;

struct Block {
  const float* hidden;  // `rows` of them, side by side and as they were before the step.
  float* const* sinks;  // Where each one's change is added.
  int rows;
  float* table;
  const Id* questions;             // Rows of the table.
  const Id* upcoming;              // As many rows of later steps, to prefetch.
  std::span<const float> answers;  // From the first question to the end of the plan.
  Index stride;
  float rate;
};

// Sums of log(1 + e^-margin), with the logarithm taken of a running product now and then.
class LossSum {
 public:
  // Not member initialisers: g++ would compile those for the baseline instruction set.
  LossSum() : product_(splat(1)), linear_(splat(0)) {}

  HWY_INLINE void add(Vector margin, Vector one_plus_exp, hn::Mask<Tag> used) {
    product_ = hn::IfThenElse(used, hn::Mul(product_, one_plus_exp), product_);
    linear_ = hn::Add(linear_, hn::Sub(hn::Abs(margin), margin));
    if (++factors_ == 100) total();  // Each factor is at most 2.
  }

  double total() {
    total_ += lane_sum(hn::MulAdd(linear_, splat(0.5F), hn::Log(tag, product_)));
    product_ = splat(1);
    linear_ = splat(0);
    factors_ = 0;
    return total_;
  }

 private:
  Vector product_;
  Vector linear_;
  int factors_ = 0;
  double total_ = 0;
};

// Lane i of the result is the sum of the lanes of `sums[i]`, or 0 if there is none. Halving two
// vectors into one, again and again, costs far less than adding up each alone.
template <int first, int count, int rows, int questions>
HWY_INLINE Vector fold(const Vector (&sums)[rows][questions]) {
  if constexpr (first / slots >= rows || first % slots >= questions) {
    return splat(0);
  } else if constexpr (count == 1) {
    return sums[first / slots][first % slots];
  } else {
#if HWY_TARGET != HWY_SCALAR
    const Vector low = fold<first, count / 2>(sums);
    const Vector high = fold<first + count / 2, count / 2>(sums);
    return hn::Add(hn::ConcatEven(tag, high, low), hn::ConcatOdd(tag, high, low));
#endif
  }
}

// Turns scores into rate · answer · sigmoid(-answer · score): the step for each question.
template <int first, int rows, int questions>
HWY_INLINE void to_steps(const Vector (&sums)[rows][questions], std::span<const float> answers,
                         float rate, float* steps, LossSum& loss) {
  if constexpr (first < (rows - 1) * slots + questions) {
    constexpr int slot = first % slots;
    Vector answer = hn::IfThenElseZero(hn::FirstN(tag, std::max(questions - slot, 0)),
                                       load(answers.data() + slot, std::ssize(answers) - slot));
#if HWY_TARGET != HWY_SCALAR
    if constexpr (lanes > slots && rows > 1) answer = hn::ConcatLowerLower(tag, answer, answer);
#endif
    const Vector margin = hn::Mul(answer, fold<first, lanes>(sums));
    const Vector power = exp_of_negative(hn::Neg(hn::Abs(margin)));
    const Vector one_plus = hn::Add(power, splat(1));
    const Vector doubt =
        hn::Div(hn::IfThenElse(hn::Gt(margin, splat(0)), power, splat(1)), one_plus);
    store(hn::Mul(doubt, hn::Mul(answer, splat(rate))), steps + first);
    loss.add(margin, one_plus, hn::Ne(answer, splat(0)));
    to_steps<first + lanes>(sums, answers, rate, steps, loss);
  }
}

template <int rows, int questions>
HWY_INLINE void score(const Block& block, float* const* outputs, int first_row, float* steps,
                      LossSum& loss) {
  const float* hidden = block.hidden + first_row * block.stride;
  Vector sums[rows][questions];
  for (int i = 0; i < rows * questions; ++i) sums[i / questions][i % questions] = splat(0);
  for (Index d = 0; d < block.stride; d += lanes) {
    for (int q = 0; q < questions; ++q) {
      const Vector output = load(outputs[q] + d);
      for (int r = 0; r < rows; ++r)
        sums[r][q] = hn::MulAdd(load(hidden + r * block.stride + d), output, sums[r][q]);
    }
  }
  to_steps<0>(sums, block.answers, block.rate, steps + first_row * slots, loss);
}

template <int questions>
void run_block(const Block& block, LossSum& loss) {
  float* outputs[questions];
  for (int q = 0; q < questions; ++q) outputs[q] = block.table + block.questions[q] * block.stride;

  alignas(64) float steps[(most_rows + 1) * slots];
  int row = 0;
  for (; row + 2 <= block.rows; row += 2) score<2, questions>(block, outputs, row, steps, loss);
  if (row < block.rows) score<1, questions>(block, outputs, row, steps, loss);
  if (block.rate == 0) return;

  // Both sides change in one pass. Changes are added to memory, so a repeated row gets them all.
  const float* upcoming[questions];
  for (int q = 0; q < questions; ++q) upcoming[q] = block.table + block.upcoming[q] * block.stride;
  const float* const hiddens = block.hidden;  // Locals, which stores cannot be thought to change.
  float* const* const sinks = block.sinks;
  const Index stride = block.stride;
  const int rows = block.rows;
  for (Index d = 0; d < stride; d += lanes) {
    Vector output[questions];
    Vector change[questions];
    for (int q = 0; q < questions; ++q) {
      output[q] = load(outputs[q] + d);
      change[q] = splat(0);
      __builtin_prefetch(upcoming[q] + d, 1);
    }
    for (int r = 0; r < rows; ++r) {
      const Vector hidden = load(hiddens + r * stride + d);
      float* sink = sinks[r] + d;
      Vector moved = load(sink);
      for (int q = 0; q < questions; ++q) {
        const Vector step = splat(steps[r * slots + q]);
        moved = hn::MulAdd(step, output[q], moved);
        change[q] = hn::MulAdd(step, hidden, change[q]);
      }
      store(moved, sink);
    }
    for (int q = 0; q < questions; ++q)
      store(hn::Add(load(outputs[q] + d), change[q]), outputs[q] + d);
  }
}

class Runner {
 public:
  Runner(const Plan& plan, const Tables& tables, float rate)
      : plan_(plan),
        tables_(tables),
        rate_(rate),
        scratch_(nn::allocate_floats((most_rows + 1) * tables.stride + 16, true)),
        hidden_(scratch_.get() + (-reinterpret_cast<std::uintptr_t>(scratch_.get()) / 4) % 16),
        spare_(hidden_ + most_rows * tables.stride),
        context_(std::min<Index>(2 * widest_window, std::ssize(plan.windows.tokens))) {}

  Losses run(bool average) {
    const Index steps = std::ssize(plan_.windows.list);
    for (Index step = 0; step < steps; ++step) {
      prefetch_context(std::min(step + 2, steps - 1));
      average ? cbow(step) : skip_gram(step);
    }
    totals_.loss = loss_.total();
    return totals_;
  }

 private:
  float* input(int position) const {
    return tables_.input + plan_.windows.tokens[position] * tables_.stride;
  }

  bool moves(int position) const { return plan_.windows.tokens[position] >= tables_.frozen; }

  HWY_INLINE void prefetch_context(Index step) {
    for (; fetched_ < plan_.windows.list[step].last; ++fetched_) {
      for (Index d = 0; d < tables_.stride; d += 16) __builtin_prefetch(input(fetched_) + d, 1);
    }
  }

  HWY_INLINE void skip_gram(Index step) {
    const auto [first, centre, last] = plan_.windows.list[step];
    const Index stride = tables_.stride;
    float* sinks[most_rows];
    for (int next = first; next < last - 1;) {
      int rows = 0;
      for (; rows < most_rows && next < last - 1; ++rows, ++next) {
        const int position = next + (next >= centre ? 1 : 0);
        const float* from = input(position);
        float* to = hidden_ + rows * stride;
        for (Index d = 0; d < stride; d += lanes) store(load(from + d), to + d);
        sinks[rows] = moves(position) ? input(position) : spare_;
      }
      ask(step, sinks, rows);
    }
  }

  HWY_INLINE void cbow(Index step) {
    const auto [first, centre, last] = plan_.windows.list[step];
    const Index stride = tables_.stride;
    float* const hidden = hidden_;
    float* const change = spare_;
    const Vector share = splat(1.0F / static_cast<float>(last - first - 1));
    float** const rows = context_.data();
    const int count = last - first - 1;
    for (int i = 0; i < count; ++i) rows[i] = input(first + i + (first + i >= centre ? 1 : 0));
    for (Index d = 0; d < stride; d += lanes) {
      Vector sum = splat(0);
      for (int i = 0; i < count; ++i) sum = hn::Add(sum, load(rows[i] + d));
      store(hn::Mul(sum, share), hidden + d);
      store(splat(0), change + d);
    }
    ask(step, &change, 1);
    const float* const first_moving = tables_.input + tables_.frozen * stride;
    for (int i = 0; i < count && rate_ != 0; ++i) {
      float* const row = rows[i];
      if (row < first_moving) continue;
      for (Index d = 0; d < stride; d += lanes)
        store(hn::Add(load(row + d), load(change + d)), row + d);
    }
  }

  HWY_INLINE void ask(Index step, float* const* sinks, int rows) {
    static constexpr decltype(&run_block<1>) by_questions[] = {
        run_block<1>,
        run_block<2>,
        run_block<3>,
        run_block<4>,
        run_block<5>,
        run_block<6>,
        run_block<std::min(7, most_questions)>,
        run_block<most_questions>};
    const Index end = plan_.starts[step + 1];
    for (Index first = plan_.starts[step]; first < end; first += most_questions) {
      const int questions = static_cast<int>(std::min<Index>(most_questions, end - first));
      const Id* const asked = plan_.rows.data();
      const Index ahead = std::min(first + 12, std::ssize(plan_.rows) - questions);
      by_questions[questions - 1](
          {hidden_, sinks, rows, tables_.output, asked + first, asked + ahead,
           std::span(plan_.answers).subspan(first), tables_.stride, rate_},
          loss_);
      totals_.questions += rows * questions;
    }
    totals_.examples += rows;
  }

  const Plan& plan_;
  Tables tables_;
  float rate_;
  nn::Buffer scratch_;
  float* hidden_;
  float* spare_;  // CBOW's change, or where a frozen row's change goes.
  std::vector<float*> context_;
  int fetched_ = 0;
  Losses totals_;
  LossSum loss_;
};

}  // namespace

Losses run_plan(const Plan& plan, const Tables& tables, bool average, float rate) {
  return Runner(plan, tables, rate).run(average);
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

Losses run_plan(const Plan& plan, const Tables& tables, bool average, float rate) {
  return HWY_DYNAMIC_DISPATCH(run_plan)(plan, tables, average, rate);
}

const char* instruction_set() { return HWY_DYNAMIC_DISPATCH(instruction_set)(); }

}  // namespace models
#endif
