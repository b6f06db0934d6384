// Helpers for kernel files. Highway compiles those once for each instruction set, so this header
// has Highway's toggling guard in place of #pragma once.
#if defined(NN_VECTOR_MATH) == defined(HWY_TARGET_TOGGLE)
#ifdef NN_VECTOR_MATH
#undef NN_VECTOR_MATH
#else
#define NN_VECTOR_MATH
#endif

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

#include <algorithm>

#include "nn/index.hpp"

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
  const auto tiny = hn::Lt(x, splat(-64));
  return hn::IfThenZeroElse(tiny, hn::Exp(tag, hn::IfThenZeroElse(tiny, x)));
}

}  // namespace nn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
