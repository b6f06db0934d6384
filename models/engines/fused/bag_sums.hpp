// Lets the kernel treat a bag of rows as one row. Like row_products.hpp, it is compiled once for
// each instruction set.
#if defined(MODELS_BAG_SUMS) == defined(HWY_TARGET_TOGGLE)
#ifdef MODELS_BAG_SUMS
#undef MODELS_BAG_SUMS
#else
#define MODELS_BAG_SUMS
#endif

#include "models/engines/fused/crowding.hpp"
#include "models/engines/fused/kernel.hpp"
#include "models/engines/fused/row_products.hpp"
#include "nn/cpu/buffer.hpp"
#include "nn/cpu/kernels.hpp"

HWY_BEFORE_NAMESPACE();
namespace models::HWY_NAMESPACE {

/// The bags that a block uses are added up into a small table, on which the kernel trains.
class BagSums {
 public:
  BagSums(Plan& plan, const Tables& tables)
      : plan_(plan),
        bags_(*plan.bags),
        tables_(tables),
        stride_(padded(tables.width)),
        tokens_(plan.windows.tokens),
        places_(bags_.starts.size(), -1),
        values_(nn::allocate_floats(2 * std::ssize(places_) * stride_, false)),
        crowding_(most_bags_per_row) {}

  /// Renumbers the tokens of these windows to point into the small table, which it returns.
  ScaledTable add_up(Range block) {
    for (const Id bag : used_) places_[bag] = -1;
    used_.clear();
    const auto& windows = plan_.windows.list;
    // A token between the windows, such as a line of one word, is in running sums all the same.
    std::fill(plan_.windows.tokens.begin() + windows[block.first].centre,
              plan_.windows.tokens.begin() + windows[block.last - 1].centre, 0);
    for (Index w = block.first; w < block.last; ++w) {
      for (int position = windows[w].first; position < windows[w].last; ++position) {
        Id& place = places_[tokens_[position]];
        if (place < 0) {
          place = static_cast<Id>(used_.size());
          used_.push_back(tokens_[position]);
        }
        plan_.windows.tokens[position] = place;
      }
    }
    std::fill_n(values_.get(), std::ssize(used_) * stride_, 0.0F);
    scales_.assign(used_.size(), 0);
    crowding_.clear();
    for_each_row([&](Index place, Id row, float weight) HWY_ATTR {
      crowding_.add(row, 1);
      scales_[place] += weight * tables_.input.rate_scale(row);
      add_scaled(now(place), weight, tables_.input.values + row * stride_, stride_);
    });
    std::copy_n(now(0), std::ssize(used_) * stride_, before(0));
    return {values_.get(), is_scaled() ? scales_.data() : nullptr};
  }

  /// As in fastText, each row gets the whole change. The weights add up to 1, so the bag does too.
  /// Where rows learn at rates of their own, a bag has their mean, and each row its share.
  void spread_changes() {
    add_scaled(now(0), -1, before(0), std::ssize(used_) * stride_);
    for_each_row([&](Index place, Id row, float /*weight*/) HWY_ATTR {
      const float scale = tables_.input.rate_scale(row);
      if (scale > 0)
        add_scaled(tables_.input.values + row * stride_,
                   crowding_.share(row) * (is_scaled() ? scale / scales_[place] : 1), now(place),
                   stride_);
    });
  }

 private:
  bool is_scaled() const { return tables_.input.rate_scales != nullptr; }
  float* now(Index place) const { return values_.get() + place * stride_; }
  float* before(Index place) const { return now(std::ssize(used_) + place); }

  template <class Visit>
  HWY_INLINE void for_each_row(const Visit& visit) const {
    const auto entries = [&](Index place) {
      return place < std::ssize(used_)
                 ? Range{bags_.starts[used_[place]], bags_.starts[used_[place] + 1]}
                 : Range{};
    };
    for (Index place = 0; place < std::ssize(used_); ++place) {
      const Range own = entries(place);
      const Range next = entries(place + 1);
      for (Index i = 0; i < std::max(own.size(), next.size()); ++i) {
        if (i < next.size())
          nn::kernels::prefetch(tables_.input.values + bags_.columns[next.first + i] * stride_,
                                stride_);
        if (i < own.size())
          visit(place, bags_.columns[own.first + i], bags_.weights[own.first + i]);
      }
    }
  }

  Plan& plan_;
  const nn::Entries& bags_;
  Tables tables_;
  Index stride_;
  std::vector<Id> tokens_;  // As they were: numbers of bags.
  std::vector<Id> places_;  // Of each bag in the small table, or -1.
  std::vector<Id> used_;
  std::vector<float> scales_;
  nn::Buffer values_;
  Crowding crowding_;
};

}  // namespace models::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
