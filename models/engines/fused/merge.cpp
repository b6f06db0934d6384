#include "models/engines/fused/merge.hpp"

#include <algorithm>

#include "nn/cpu/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "models/engines/fused/merge.cpp"
#include <hwy/foreach_target.h>

#include "nn/cpu/vector_math.hpp"

HWY_BEFORE_NAMESPACE();
namespace models::HWY_NAMESPACE {

using namespace nn::HWY_NAMESPACE;
using nn::Index;

// A change's squared length over the rate estimates how much of a whole correction it is, because
// the variance of a log loss's gradient is its curvature.
float sum_changes(const float* row, std::span<const float* const> copies, float rate, float* sum,
                  Index stride) {
  Vector squares = splat(0);
  for (Index d = 0; d < stride; d += lanes) {
    const Vector before = load(row + d);
    Vector total = splat(0);
    Vector own_squares = splat(0);
    for (const float* copy : copies) {
      const Vector change = hn::Sub(load(copy + d), before);
      total = hn::Add(total, change);
      own_squares = hn::MulAdd(change, change, own_squares);
    }
    squares = hn::Add(squares, own_squares);
    store(total, sum + d);
  }
  const float corrections = std::min(lane_sum(squares) / rate, static_cast<float>(copies.size()));
  return corrections > 1 ? 1 - 1 / corrections : 0;
}

void apply_change(float* row, float* momentum, const float* sum, float share, Index stride) {
  for (Index d = 0; d < stride; d += lanes) {
    const Vector change = load(sum + d);
    const Vector before = load(momentum + d);
    const Vector after = hn::Mul(splat(share), hn::MulAdd(splat(share), change, before));
    store(after, momentum + d);
    store(hn::Add(load(row + d), hn::Add(change, hn::Sub(before, after))), row + d);
  }
}

float to_bytes(const float* change, std::int8_t* bytes, Index width) {
  Vector largest = splat(0);
  for (Index d = 0; d < width; d += lanes) largest = hn::Max(largest, hn::Abs(load(change + d)));
  const float step = std::max(hn::GetLane(hn::MaxOfLanes(tag, largest)) / 127, 1e-30F);
  // The compiler makes vector code of this. Adding 128.5 turns cutting off into rounding.
  for (Index d = 0; d < width; ++d)
    bytes[d] = static_cast<std::int8_t>(static_cast<int>(change[d] * (1 / step) + 128.5F) - 128);
  return step;
}

void from_bytes(const std::int8_t* bytes, float step, float* change, Index width) {
  for (Index d = 0; d < width; ++d) change[d] = step * static_cast<float>(bytes[d]);
}

}  // namespace models::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace models {

HWY_EXPORT(sum_changes);
HWY_EXPORT(apply_change);
HWY_EXPORT(to_bytes);
HWY_EXPORT(from_bytes);

float sum_changes(const float* row, std::span<const float* const> copies, float rate, float* sum,
                  nn::Index stride) {
  return HWY_DYNAMIC_DISPATCH(sum_changes)(row, copies, rate, sum, stride);
}

void apply_change(float* row, float* momentum, const float* sum, float share, nn::Index stride) {
  HWY_DYNAMIC_DISPATCH(apply_change)(row, momentum, sum, share, stride);
}

float to_bytes(const float* change, std::int8_t* bytes, nn::Index width) {
  return HWY_DYNAMIC_DISPATCH(to_bytes)(change, bytes, width);
}

void from_bytes(const std::int8_t* bytes, float step, float* change, nn::Index width) {
  HWY_DYNAMIC_DISPATCH(from_bytes)(bytes, step, change, width);
}

}  // namespace models
#endif
