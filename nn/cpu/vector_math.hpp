// Helpers for kernel files. Highway compiles those once for each instruction set, so this header
// has Highway's toggling guard in place of #pragma once.
#if defined(NN_VECTOR_MATH) == defined(HWY_TARGET_TOGGLE)
#ifdef NN_VECTOR_MATH
#undef NN_VECTOR_MATH
#else
#define NN_VECTOR_MATH
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <numbers>

#include "nn/base/index.hpp"

HWY_BEFORE_NAMESPACE();
namespace nn::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::ScalableTag<float>;
using Vector = hn::Vec<Tag>;
constexpr Tag tag;
constexpr Index lanes = hn::MaxLanes(tag);

HWY_INLINE Vector splat(float value) { return hn::Set(tag, value); }
HWY_INLINE float lane_sum(Vector v) { return hn::GetLane(hn::SumOfLanes(tag, v)); }

/// Loads up to `count` floats; any lanes after them hold `filler`.
HWY_INLINE Vector load(const float* from, Index count = lanes, float filler = 0) {
  if (count >= lanes) return hn::LoadU(tag, from);
#if HWY_MEM_OPS_MIGHT_FAULT
  float part[lanes];
  for (Index i = 0; i < lanes; ++i) part[i] = i < count ? from[i] : filler;
  return hn::LoadU(tag, part);
#else
  const auto mask = hn::FirstN(tag, count);
  return hn::IfThenElse(mask, hn::MaskedLoad(mask, tag, from), splat(filler));
#endif
}

/// Stores up to `count` floats, and touches no memory after them.
HWY_INLINE void store(Vector v, float* to, Index count = lanes) {
  if (count >= lanes) return hn::StoreU(v, tag, to);
#if HWY_MEM_OPS_MIGHT_FAULT
  float part[lanes];
  hn::StoreU(v, tag, part);
  std::copy_n(part, count, to);
#else
  hn::BlendedStore(v, hn::FirstN(tag, count), tag, to);
#endif
}

/// e^x for x <= 0. Results that would be denormal, and so slow down all that follows, are zero.
HWY_INLINE Vector exp_of_negative(Vector x) {
  // e^x = 2^n · e^r, with n whole and |r| <= ln(2) / 2. Adding 1.5 · 2^23 rounds to n, and leaves
  // it in the low bits. Highway's own Exp spends as long again on ranges that never occur here.
  const Vector rounder = splat(0x1.8p23F);
  const Vector shifted = hn::MulAdd(x, splat(std::numbers::log2e_v<float>), rounder);
  const Vector n = hn::Sub(shifted, rounder);
  // ln 2 in two parts, of which the first multiplies exactly.
  const Vector r =
      hn::NegMulAdd(n, splat(1.428606820e-6F), hn::NegMulAdd(n, splat(0x1.62e4p-1F), x));
  Vector series = splat(1.0F / 5040);
  for (const float term : {1.0F / 720, 1.0F / 120, 1.0F / 24, 1.0F / 6, 0.5F, 1.0F, 1.0F})
    series = hn::MulAdd(series, r, splat(term));
  const hn::RebindToUnsigned<Tag> bits;
  const Vector power =
      hn::BitCast(tag, hn::ShiftLeft<23>(hn::Add(hn::BitCast(bits, shifted), hn::Set(bits, 127))));
  return hn::IfThenZeroElse(hn::Lt(x, splat(-64)), hn::Mul(series, power));
}

}  // namespace nn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
