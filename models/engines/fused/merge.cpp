#include "models/engines/fused/merge.hpp"

#include <algorithm>
#include <cmath>

#include "nn/cpu/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "models/engines/fused/merge.cpp"
#include <hwy/foreach_target.h>

#include "nn/cpu/vector_math.hpp"

HWY_BEFORE_NAMESPACE();
namespace models::HWY_NAMESPACE {

using namespace nn::HWY_NAMESPACE;
using nn::Index;

// Changes at right angles add up. Changes that agree are one correction made by several lanes, and
// their sum would overshoot. If they agree fully, each lane made all of it, and their average is
// right. The less they agree, the smaller a part each made, and the bolder the step may be.
void merge_row(float* row, std::span<const float* const> copies, Index stride) {
  const auto total_change = [&](Index d, Vector& squares) HWY_ATTR {
    Vector total = splat(0);
    for (const float* copy : copies) {
      const Vector change = hn::Sub(load(copy + d), load(row + d));
      total = hn::Add(total, change);
      squares = hn::MulAdd(change, change, squares);
    }
    return total;
  };
  Vector separate = splat(0);
  Vector together = splat(0);
  for (Index d = 0; d < stride; d += lanes) {
    const Vector total = total_change(d, separate);
    together = hn::MulAdd(total, total, together);
  }
  const float apart = lane_sum(separate);
  const float joined = lane_sum(together);
  const float agreement = joined / (apart * static_cast<float>(copies.size()));
  const float damped = joined > apart ? (2 - agreement * agreement) * apart / joined : 1;
  // A short step cannot overshoot far. Taking it whole leaves the end of a run unbiased.
  constexpr float short_step = 0.1F;
  const Vector factor = splat(std::min(std::max(damped, short_step / std::sqrt(joined)), 1.0F));
  for (Index d = 0; d < stride; d += lanes)
    store(hn::MulAdd(total_change(d, separate), factor, load(row + d)), row + d);
}

}  // namespace models::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace models {

HWY_EXPORT(merge_row);

void merge_row(float* row, std::span<const float* const> copies, nn::Index stride) {
  HWY_DYNAMIC_DISPATCH(merge_row)(row, copies, stride);
}

}  // namespace models
#endif
