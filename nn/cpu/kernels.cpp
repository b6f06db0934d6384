#include "nn/cpu/kernels.hpp"

#include <algorithm>
#include <cmath>

#include "nn/cpu/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "nn/cpu/kernels.cpp"
#include <hwy/foreach_target.h>

#include "nn/cpu/vector_math.hpp"

HWY_BEFORE_NAMESPACE();
namespace nn::HWY_NAMESPACE {
namespace {

HWY_INLINE float row_largest(const float* x, Index width) {
  Vector most = splat(-INFINITY);
  for (Index i = 0; i < width; i += lanes) most = hn::Max(most, load(x + i, width - i, -INFINITY));
  return hn::GetLane(hn::MaxOfLanes(tag, most));
}

// Adam's averages for an idle row decay towards denormals, which are slow on many processors.
HWY_INLINE Vector flush(Vector x) {
  return hn::IfThenZeroElse(hn::Lt(hn::Abs(x), splat(1e-34F)), x);
}

}  // namespace

void softmax_sums(const float* x, Index rows, Index width, float* largest, float* sums) {
  for (Index r = 0; r < rows; ++r, x += width) {
    largest[r] = row_largest(x, width);
    const Vector shift = splat(largest[r]);
    Vector sum = splat(0);
    for (Index i = 0; i < width; i += lanes) {
      sum = hn::Add(sum, exp_of_negative(hn::Sub(load(x + i, width - i, -INFINITY), shift)));
    }
    sums[r] = lane_sum(sum);
  }
}

void scaled_exp(const float* x, Index rows, Index width, const float* largest, const float* scale,
                float* out) {
  for (Index r = 0; r < rows; ++r, x += width, out += width) {
    const Vector shift = splat(largest[r]);
    const Vector factor = splat(scale[r]);
    for (Index i = 0; i < width; i += lanes) {
      const Vector power = exp_of_negative(hn::Sub(load(x + i, width - i, -INFINITY), shift));
      store(hn::Mul(power, factor), out + i, width - i);
    }
  }
}

double precise_dot(const float* a, const float* b, Index count) {
  constexpr hn::ScalableTag<double> wide;
  constexpr hn::Rebind<float, decltype(wide)> narrow;
  constexpr Index step = hn::MaxLanes(wide);
  auto sums = hn::Zero(wide);
  Index i = 0;
  for (; i + step <= count; i += step) {
    sums = hn::MulAdd(hn::PromoteTo(wide, hn::LoadU(narrow, a + i)),
                      hn::PromoteTo(wide, hn::LoadU(narrow, b + i)), sums);
  }
  double sum = hn::GetLane(hn::SumOfLanes(wide, sums));
  for (; i < count; ++i) sum += double{a[i]} * b[i];
  return sum;
}

void cosines(const float* x, Index rows, Index width, const float* unit, float* out) {
  for (Index first = 0; first < rows; first += lanes) {
    const Index count = std::min(lanes, rows - first);
    float squares[lanes]{};
    for (Index r = 0; r < count; ++r, x += width) {
      nn::kernels::prefetch(x + 8 * width, width);
      Vector product = splat(0);
      Vector square = splat(0);
      for (Index i = 0; i < width; i += lanes) {
        const Vector values = load(x + i, width - i);
        product = hn::MulAdd(values, load(unit + i, width - i), product);
        square = hn::MulAdd(values, values, square);
      }
      out[first + r] = lane_sum(product);
      squares[r] = lane_sum(square);
    }
    const Vector square = load(squares);
    const auto fits = hn::And(hn::Gt(square, splat(1e-30F)), hn::Lt(square, splat(1e30F)));
    store(hn::IfThenElse(fits, hn::Div(load(out + first, count), hn::Sqrt(square)), splat(NAN)),
          out + first, count);
  }
}

void sigmoid(const float* x, Index count, float* out) {
  for (Index i = 0; i < count; i += lanes) {
    const Vector value = load(x + i, count - i);
    const Vector small = exp_of_negative(hn::Neg(hn::Abs(value)));
    const Vector top = hn::IfThenElse(hn::Lt(value, splat(0)), small, splat(1));
    store(hn::Div(top, hn::Add(splat(1), small)), out + i, count - i);
  }
}

// x - x is NaN if x is infinite or NaN, and else has no bit set.
bool all_finite(const float* x, Index count) {
  Vector faults = splat(0);
  for (Index i = 0; i < count; i += lanes) {
    const Vector value = load(x + i, count - i);
    faults = hn::Or(faults, hn::Sub(value, value));
  }
  return lane_sum(faults) == 0;
}

void argmax(const float* x, Index rows, Index width, Id* out) {
  for (Index r = 0; r < rows; ++r, x += width) {
    const Vector most = splat(row_largest(x, width));
    out[r] = 0;
    for (Index i = 0; i < width; i += lanes) {
      const Index lane = hn::FindFirstTrue(tag, hn::Eq(load(x + i, width - i, NAN), most));
      if (lane < 0) continue;
      out[r] = static_cast<Id>(i + lane);
      break;
    }
  }
}

void add_rows(const float* x, Index rows, Index step, Index width, float* out) {
  constexpr Index rows_at_once = 8;  // Few enough streams for the processor to prefetch.
  std::fill_n(out, width, 0.0F);
  for (Index first = 0; first < rows; first += rows_at_once) {
    for (Index i = 0; i < width; i += lanes) {
      Vector sum = splat(0);
      for (Index r = first; r < std::min(first + rows_at_once, rows); ++r) {
        sum = hn::Add(sum, load(x + r * step + i, width - i));
      }
      store(hn::Add(sum, load(out + i, width - i)), out + i, width - i);
    }
  }
}

void adam(const kernels::AdamStep& step, Index count, const float* gradient, float* m, float* v,
          float* weight) {
  const auto [rate, one_minus_beta_1, one_minus_beta_2, epsilon] = step;
  for (Index i = 0; i < count; i += lanes) {
    const Index left = count - i;
    const Vector g = load(gradient + i, left);
    Vector mean = load(m + i, left);
    Vector square = load(v + i, left);
    mean = flush(hn::MulAdd(hn::Sub(g, mean), splat(one_minus_beta_1), mean));
    square = flush(hn::MulAdd(hn::MulSub(g, g, square), splat(one_minus_beta_2), square));
    const Vector change =
        hn::Div(hn::Mul(mean, splat(rate)), hn::Add(hn::Sqrt(square), splat(epsilon)));
    store(mean, m + i, left);
    store(square, v + i, left);
    store(hn::Sub(load(weight + i, left), change), weight + i, left);
  }
}

std::array<float, 3> repulsion(float x, float y, const float* xs, const float* ys, Index count) {
  constexpr float far_away = 1e9F;
  Vector sums[3] = {splat(0), splat(0), splat(0)};
  for (Index i = 0; i < count; i += lanes) {
    const Vector dx = hn::Sub(splat(x), load(xs + i, count - i, far_away));
    const Vector dy = hn::Sub(splat(y), load(ys + i, count - i, y));
    const Vector closeness = hn::Div(splat(1), hn::MulAdd(dx, dx, hn::MulAdd(dy, dy, splat(1))));
    sums[0] = hn::MulAdd(dx, hn::Mul(closeness, closeness), sums[0]);
    sums[1] = hn::MulAdd(dy, hn::Mul(closeness, closeness), sums[1]);
    sums[2] = hn::Add(closeness, sums[2]);
  }
  return {lane_sum(sums[0]), lane_sum(sums[1]), lane_sum(sums[2])};
}

}  // namespace nn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nn {

HWY_EXPORT(softmax_sums);
HWY_EXPORT(scaled_exp);
HWY_EXPORT(precise_dot);
HWY_EXPORT(cosines);
HWY_EXPORT(sigmoid);
HWY_EXPORT(all_finite);
HWY_EXPORT(argmax);
HWY_EXPORT(add_rows);
HWY_EXPORT(adam);
HWY_EXPORT(repulsion);

std::array<float, 3> kernels::repulsion(float x, float y, const float* xs, const float* ys,
                                        Index count) {
  return HWY_DYNAMIC_DISPATCH(repulsion)(x, y, xs, ys, count);
}

void kernels::softmax_sums(const float* x, Index rows, Index width, float* largest, float* sums) {
  HWY_DYNAMIC_DISPATCH(softmax_sums)(x, rows, width, largest, sums);
}

void kernels::scaled_exp(const float* x, Index rows, Index width, const float* largest,
                         const float* scale, float* out) {
  HWY_DYNAMIC_DISPATCH(scaled_exp)(x, rows, width, largest, scale, out);
}

double kernels::precise_dot(std::span<const float> a, std::span<const float> b) {
  return HWY_DYNAMIC_DISPATCH(precise_dot)(a.data(), b.data(), std::ssize(a));
}

void kernels::cosines(const float* x, Index rows, Index width, const float* unit, float* out) {
  HWY_DYNAMIC_DISPATCH(cosines)(x, rows, width, unit, out);
}

void kernels::sigmoid(const float* x, Index count, float* out) {
  HWY_DYNAMIC_DISPATCH(sigmoid)(x, count, out);
}

bool kernels::all_finite(std::span<const float> values) {
  // A vector's load would wait for the stores of a short row that has just been written.
  if (values.size() <= 8)
    return std::ranges::all_of(values, [](float x) { return std::isfinite(x); });
  return HWY_DYNAMIC_DISPATCH(all_finite)(values.data(), std::ssize(values));
}

void kernels::argmax(const float* x, Index rows, Index width, Id* out) {
  HWY_DYNAMIC_DISPATCH(argmax)(x, rows, width, out);
}

void kernels::add_rows(const float* x, Index rows, Index step, Index width, float* out) {
  HWY_DYNAMIC_DISPATCH(add_rows)(x, rows, step, width, out);
}

void kernels::adam(const AdamStep& step, Index count, const float* gradient, float* m, float* v,
                   float* weight) {
  HWY_DYNAMIC_DISPATCH(adam)(step, count, gradient, m, v, weight);
}

}  // namespace nn
#endif
