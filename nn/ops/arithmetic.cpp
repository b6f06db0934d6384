#include <algorithm>
#include <cmath>

#include "nn/base/error.hpp"
#include "nn/cpu/parallel.hpp"
#include "nn/ops.hpp"
#include "nn/ops/masks.hpp"

namespace nn {
namespace {

Shape broadcast_shape(const Shape& a, const Shape& b, std::string_view verb) {
  Shape shape = a.size() >= b.size() ? a : b;
  const Shape& shorter = a.size() >= b.size() ? b : a;
  auto extent = shape.end() - std::ssize(shorter);
  for (const Index other : shorter) {
    if (*extent != other && *extent != 1 && other != 1) {
      throw Error("cannot {} the shapes {} and {}", verb, to_string(a), to_string(b));
    }
    if (*extent++ == 1) extent[-1] = other;
  }
  return shape;
}

// Where an operand's part of row `row` of the broadcast result starts.
Index row_start(const Shape& operand, const Shape& result, Index row) {
  Index start = 0;
  Index step = operand.empty() ? 1 : operand.back();
  for (Index back = 2; back <= std::ssize(operand); ++back) {
    const Index extent = result.end()[-back];
    if (operand.end()[-back] != 1) start += row % extent * step;
    step *= operand.end()[-back];
    row /= extent;
  }
  return start;
}

template <class Function>
Tensor combine(const Tensor& a, const Tensor& b, std::string_view verb, Function function) {
  Tensor result = Tensor::uninitialized(broadcast_shape(a.shape(), b.shape(), verb));
  if (result.size() == 0) return result;
  const float* left = a.values().data();
  const float* right = b.values().data();
  float* out = result.edit().data();
  const auto run = [&](const float* x, bool x_moves, const float* y, bool y_moves, float* to,
                       Index count) {
    if (x_moves && y_moves) {
      for (Index i = 0; i < count; ++i) to[i] = function(x[i], y[i]);
    } else if (x_moves) {
      for (Index i = 0; i < count; ++i) to[i] = function(x[i], *y);
    } else {
      for (Index i = 0; i < count; ++i) to[i] = function(*x, y[i]);
    }
  };
  const bool a_whole = a.size() == result.size();
  const bool b_whole = b.size() == result.size();
  if ((a_whole || a.size() == 1) && (b_whole || b.size() == 1)) {
    parallel_ranges(result.size(), 1, [&](Index first, Index last) {
      run(left + (a_whole ? first : 0), a_whole, right + (b_whole ? first : 0), b_whole,
          out + first, last - first);
    });
    return result;
  }
  const Index width = result.columns();
  parallel_ranges(result.rows(), width, [&](Index first, Index last) {
    for (Index r = first; r < last; ++r) {
      run(left + row_start(a.shape(), result.shape(), r), a.columns() == width,
          right + row_start(b.shape(), result.shape(), r), b.columns() == width, out + r * width,
          width);
    }
  });
  return result;
}

// The gradient of broadcasting: adds up over the axes along which `shape` was repeated.
Variable sum_to(Variable gradient, const Shape& shape) {
  while (gradient.shape().size() > shape.size()) gradient = sum(gradient, 0);
  for (int axis = 0; axis < std::ssize(shape); ++axis) {
    if (shape[axis] != gradient.shape()[axis]) gradient = sum(gradient, axis, true);
  }
  return gradient;
}

// For a result to which these operands have broadcast.
Variable with_merged_masks(const Variable& result, const Variables& operands) {
  Tensor mask;
  bool is_lost = false;
  for (const Variable& x : operands) {
    if (!x.has_mask()) continue;
    if (x.shape().size() != result.shape().size()) {
      is_lost = is_lost || x.has_padding();
      continue;
    }
    const Shape steps(result.shape().begin(), result.shape().begin() + x.mask().rank());
    const Tensor own = broadcast_to(x.mask(), steps).value();
    if (!mask || own.shares_memory_with(mask)) {
      mask = own;
    } else if (own.rank() == mask.rank()) {
      mask = maximum(mask, own).value();
    } else {
      const Tensor& finer = own.rank() > mask.rank() ? own : mask;
      mask = (aligned_with(own, finer) * aligned_with(mask, finer)).value();
    }
  }
  return is_lost ? result.with_mask(mask, Padding::lost) : with_mask_from(result, operands, mask);
}

template <class ToA, class ToB>
Variable binary(Tensor value, const Variable& a, const Variable& b, ToA to_a, ToB to_b) {
  const bool has_masks = a.has_mask() || b.has_mask();
  if (NoGradients::is_active() && !has_masks)  // Saves making the edges.
    return Variable(std::move(value)).with_mask({}, std::max(a.padding(), b.padding()));
  const Variable result =
      op(std::move(value), {{a, [=](const Variable& g) { return sum_to(to_a(g), a.shape()); }},
                            {b, [=](const Variable& g) { return sum_to(to_b(g), b.shape()); }}});
  return has_masks ? with_merged_masks(result, {a, b}) : result;
}

template <class Test>
Tensor compare(const Variable& a, const Variable& b) {
  return combine(a.value(), b.value(), "compare",
                 [](float x, float y) { return Test()(x, y) ? 1.0F : 0.0F; });
}

// x where the condition is as wanted, and 0 elsewhere.
Tensor only_where(const Variable& condition, bool wanted, const Variable& x) {
  return combine(condition.value(), x.value(), "choose between",
                 [=](float test, float value) { return (test != 0) == wanted ? value : 0; });
}

// One-hots stay sparse when whole rows are scaled, as in an average.
Tensor times(const Tensor& a, const Tensor& b) {
  if (!a.entries() || b.columns() != 1 ||
      broadcast_shape(a.shape(), b.shape(), "multiply") != a.shape()) {
    return combine(a, b, "multiply", std::multiplies<>());
  }
  Entries scaled = *a.entries();
  for (Index r = 0; r < a.rows(); ++r) {
    const float factor = b.values()[row_start(b.shape(), a.shape(), r)];
    for (Index i = scaled.starts[r]; i < scaled.starts[r + 1]; ++i) scaled.weights[i] *= factor;
  }
  return {a.shape(), std::move(scaled)};
}

const auto unchanged = [](const Variable& g) { return g; };

}  // namespace

Variable operator+(const Variable& a, const Variable& b) {
  return binary(combine(a.value(), b.value(), "add", std::plus<>()), a, b, unchanged, unchanged);
}

Variable operator-(const Variable& a, const Variable& b) {
  return binary(combine(a.value(), b.value(), "subtract", std::minus<>()), a, b, unchanged,
                [](const Variable& g) { return -g; });
}

Variable operator*(const Variable& a, const Variable& b) {
  return binary(
      times(a.value(), b.value()), a, b, [=](const Variable& g) { return g * b; },
      [=](const Variable& g) { return g * a; });
}

Variable operator/(const Variable& a, const Variable& b) {
  const Tensor y = combine(a.value(), b.value(), "divide", std::divides<>());
  return binary(
      y, a, b, [=](const Variable& g) { return g / b; },
      [=](const Variable& g) { return -g * y / b; });
}

Variable operator-(const Variable& x) { return x * -1; }

Variable maximum(const Variable& a, const Variable& b) {
  return binary(
      combine(a.value(), b.value(), "compare",
              [](float x, float y) { return x < y || std::isnan(y) ? y : x; }),
      a, b, [=](const Variable& g) { return g * greater(a, b); },
      [=](const Variable& g) { return g * (1 - greater(a, b)); });
}

Variable minimum(const Variable& a, const Variable& b) { return -maximum(-a, -b); }

Variable broadcast_to(const Variable& x, const Shape& shape) {
  if (x.shape() == shape) return x;
  if (broadcast_shape(x.shape(), shape, "broadcast") != shape) {
    throw Error("cannot broadcast {} to {}", to_string(x.shape()), to_string(shape));
  }
  // The second operand lends only its shape.
  const Variable result = op(combine(x.value(), Tensor::zeros(shape), "broadcast",
                                     [](float value, float) { return value; }),
                             {{x, [=](const Variable& g) { return sum_to(g, x.shape()); }}});
  return with_merged_masks(result, {x});
}

Tensor greater(const Variable& a, const Variable& b) { return compare<std::greater<>>(a, b); }
Tensor greater_equal(const Variable& a, const Variable& b) {
  return compare<std::greater_equal<>>(a, b);
}
Tensor less(const Variable& a, const Variable& b) { return compare<std::less<>>(a, b); }
Tensor less_equal(const Variable& a, const Variable& b) { return compare<std::less_equal<>>(a, b); }
Tensor equal(const Variable& a, const Variable& b) { return compare<std::equal_to<>>(a, b); }
Tensor not_equal(const Variable& a, const Variable& b) {
  return compare<std::not_equal_to<>>(a, b);
}

Variable where(const Variable& condition, const Variable& a, const Variable& b) {
  return binary((only_where(condition, true, a) + only_where(condition, false, b)).value(), a, b,
                [=](const Variable& g) { return only_where(condition, true, g); },
                [=](const Variable& g) { return only_where(condition, false, g); });
}

}  // namespace nn
