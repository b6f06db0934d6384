// A step is three small matrix products. With hidden rows H and output rows O:
//
//     scores = H · Oᵀ,    G = -rate · dloss/dscores,    H += G · O,    O += Gᵀ · H
//
// Like row_products.hpp, it is compiled once for each instruction set.
#if defined(MODELS_STEP) == defined(HWY_TARGET_TOGGLE)
#ifdef MODELS_STEP
#undef MODELS_STEP
#else
#define MODELS_STEP
#endif

#include "models/engines/fused/kernel.hpp"
#include "models/engines/fused/row_products.hpp"

HWY_BEFORE_NAMESPACE();
namespace models::HWY_NAMESPACE {

// log(1 + x) for x from 0 to 1, to seven digits.
HWY_INLINE Vector log_one_plus(Vector x) {
  Vector series = splat(0.0052534578F);
  for (const float term : {-0.029588507F, 0.078361668F, -0.1367477F, 0.19111431F, -0.2484437F,
                           0.33319271F, -0.49999502F, 1.0F})
    series = hn::MulAdd(series, x, splat(term));
  return hn::Mul(series, x);
}

/// The hidden rows of a step.
struct Hidden {
  Rows values;
  float* const* sinks;  ///< Where the change of each is added.
  /// For each, a bit for each window that it is in. Without these, row w is window w's alone.
  const unsigned* windows = nullptr;
  const float* rate_scales = nullptr;  ///< For each, if not all are 1.
  float variety = 1;                   ///< The share of them that are different words.
};

class Stepper {
 public:
  Stepper(const Plan& plan, const Tables& tables, float rate, Prefetcher& ahead)
      : columns_(plan.averages ? most_columns : 8),
        plan_(plan),
        output_(tables.output),
        stride_(padded(tables.width)),
        width_(in_whole_vectors(tables.width)),
        rate_(rate),
        ahead_(ahead) {}

  Losses& losses() { return losses_; }

  /// Trains the hidden rows against the plan's rows `asked`, which end the step's, a grid's columns
  /// at a time.
  void learn(const Hidden& hidden, Range all, int windows, Range asked) {
    const int count = hidden.values.count;
    for (Index first = asked.first; first < asked.last; first += columns_) {
      const Range part{first, std::min<Index>(first + columns_, asked.last)};
      float* rows[most_columns];
      const Rows outputs{rows, static_cast<int>(part.size())};
      for (int j = 0; j < columns_; ++j) rows[j] = output_row(std::min(first + j, part.last - 1));

      label_windows(all, windows, part);
      if (hidden.windows != nullptr) add_up_labels(hidden);
      dot_products(hidden.values, outputs, grid_, width_, ahead_);
      scores_to_steps(grid_[0], labels_[0], count * columns_);
      if (rate_ == 0) continue;
      clip(count,
           hidden.variety * static_cast<float>(part.size()) / static_cast<float>(asked.size()));
      const bool is_scaled = hidden.rate_scales != nullptr || output_.rate_scales != nullptr;
      if (is_scaled) scale_rates(hidden, part);
      add_product<false>({hidden.sinks, count}, is_scaled ? input_grid_ : grid_, outputs, width_,
                         ahead_);
      add_product<true>(outputs, grid_, hidden.values, width_, ahead_);
    }
  }

  /// Trains hidden row w against the plan's row `first + w` alone, which should score high. In the
  /// grid, most of these scores would be wasted. It sets the sinks, and does not add to them.
  void learn_centres(const Hidden& hidden, Index first) {
    const int count = hidden.values.count;
    float* centres[most_rows];
    float* const steps = grid_[0];
    for (int w = 0; w < count; ++w) centres[w] = output_row(first + w);
    paired_dot_products(hidden.values, centres, steps, width_, ahead_);
    std::fill_n(labels_[0], count, 1.0F);
    scores_to_steps(steps, labels_[0], count);
    if (rate_ == 0) return;
    for (int w = 0; w < count; ++w) set_scaled(hidden.sinks[w], steps[w], centres[w], width_);
    for (int w = 0; w < count; ++w) {
      add_scaled(centres[w], steps[w] * output_.rate_scale(plan_.rows[first + w]),
                 hidden.values.at[w], width_);
    }
  }

 private:
  using Columns = hn::CappedTag<float, 8>;

  float* output_row(Index index) const { return output_.values + plan_.rows[index] * stride_; }

  // A label is +1 if the row should score high, -1 if low, and 0 if it plays no part: it is another
  // window's centre, or a negative sample that happens to be the right answer.
  HWY_INLINE void label_windows(Range all, int windows, Range part) {
    if (!plan_.turns.empty()) {
      for (int j = 0; j < columns_; ++j)
        labels_[0][j] = j < part.size() ? plan_.turns[part.first + j] : 0;
      return;
    }
    alignas(32) Id ids[most_columns];
    for (int j = 0; j < columns_; ++j) ids[j] = plan_.rows[std::min(part.first + j, part.last - 1)];
    constexpr Columns floats;
    constexpr hn::RebindToSigned<Columns> ints;
    for (int j = 0; j < columns_; j += hn::MaxLanes(floats)) {
      const auto places = hn::Iota(ints, static_cast<int>(part.first - all.first) + j);
      const auto is_sample = hn::And(hn::Gt(places, hn::Set(ints, windows - 1)),
                                     hn::Lt(places, hn::Set(ints, static_cast<int>(all.size()))));
      const auto samples = hn::IfThenElseZero(is_sample, hn::Set(ints, -1));
      for (int w = 0; w < windows; ++w) {
        const auto is_right =
            hn::Eq(hn::Load(ints, ids + j), hn::Set(ints, plan_.rows[all.first + w]));
        const auto labels = hn::IfThenElse(hn::Eq(places, hn::Set(ints, w)), hn::Set(ints, 1),
                                           hn::IfThenZeroElse(is_right, samples));
        hn::Store(hn::ConvertTo(floats, labels), floats, labels_[w] + j);
      }
    }
  }

  // From the windows' labels to the hidden rows'. A word in three windows meets their shared
  // negative samples three times: its label is -3.
  HWY_INLINE void add_up_labels(const Hidden& hidden) {
    alignas(32) float of_set[1 << skip_gram_windows_per_step][most_columns];
    constexpr Columns floats;
    for (int j = 0; j < columns_; j += hn::MaxLanes(floats)) {
      hn::Store(hn::Zero(floats), floats, of_set[0] + j);
      for (int w = 0; w < skip_gram_windows_per_step; ++w) {
        const auto own = hn::Load(floats, labels_[w] + j);
        for (int set = 0; set < 1 << w; ++set)
          hn::Store(hn::Add(hn::Load(floats, of_set[set] + j), own), floats,
                    of_set[set | 1 << w] + j);
      }
      for (int r = 0; r < hidden.values.count; ++r)
        hn::Store(hn::Load(floats, of_set[hidden.windows[r]] + j), floats, labels_[r] + j);
    }
  }

  // Each score becomes rate · label · sigmoid(-margin), where the margin is the score with the
  // label's sign. Its loss is |label| · log(1 + e^-margin).
  HWY_INLINE void scores_to_steps(float* scores, const float* labels, int count) {
    Vector loss = splat(0);
    Vector weight = splat(0);
    for (int i = 0; i < count; i += lanes) {
      const Vector label =
          hn::IfThenElseZero(hn::FirstN(tag, std::min<int>(count - i, lanes)), load(labels + i));
      const Vector score = hn::IfThenZeroElse(hn::Eq(label, splat(0)), load(scores + i));
      const Vector margin = hn::Xor(score, hn::And(label, hn::SignBit(tag)));
      const Vector power = exp_of_negative(hn::Neg(hn::Abs(margin)));
      const Vector doubt = hn::Div(hn::IfThenElse(hn::Gt(margin, splat(0)), power, splat(1)),
                                   hn::Add(power, splat(1)));
      store(hn::Mul(doubt, hn::Mul(label, splat(rate_))), scores + i);
      const Vector each =
          hn::MulAdd(hn::Sub(hn::Abs(margin), margin), splat(0.5F), log_one_plus(power));
      loss = hn::MulAdd(hn::Abs(label), each, loss);
      weight = hn::Add(weight, hn::Abs(label));
    }
    losses_.loss += lane_sum(loss);
    losses_.labels += static_cast<Index>(lane_sum(weight));
  }

  // The changes of a step add up where its rows are alike, as when a song is played twenty times in
  // a row. Unchecked, each table would then throw the other further out. `share` is the grid's part
  // of the limit.
  HWY_INLINE void clip(int rows, float share) {
    constexpr Columns floats;
    float square = 0;
    for (int j = 0; j < columns_; j += hn::MaxLanes(floats)) {
      auto sums = hn::Zero(floats);
      for (int r = 0; r < rows; ++r) sums = hn::Add(sums, hn::Abs(hn::Load(floats, grid_[r] + j)));
      square += hn::GetLane(hn::SumOfLanes(floats, hn::Mul(sums, sums)));
    }
    const float most = share * plan_.longest_step * plan_.longest_step;
    if (!(square > most)) return;
    const float scale = std::sqrt(most / square);
    for (int i = 0; i < rows * columns_; ++i) grid_.values[i] *= scale;
  }

  // The hidden rows' steps go to `input_grid_`, and the output rows' stay in `grid_`.
  void scale_rates(const Hidden& hidden, Range asked) {
    for (Index j = 0; j < asked.size(); ++j) {
      const float output_scale = output_.rate_scale(plan_.rows[asked.first + j]);
      for (int r = 0; r < hidden.values.count; ++r) {
        input_grid_[r][j] = grid_[r][j] * (hidden.rate_scales ? hidden.rate_scales[r] : 1);
        grid_[r][j] *= output_scale;
      }
    }
  }

  int columns_;
  Grid grid_{columns_};
  Grid labels_{columns_};
  Grid input_grid_{columns_};
  const Plan& plan_;
  ScaledTable output_;
  Index stride_;
  Index width_;
  float rate_;
  Prefetcher& ahead_;
  Losses losses_;
};

}  // namespace models::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
