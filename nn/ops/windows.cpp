#include <algorithm>

#include "nn/base/error.hpp"
#include "nn/ops.hpp"
#include "nn/ops/masks.hpp"

namespace nn {
namespace {

// Calls visit(start in x, start in the result) for each step of each window that lies within x.
template <class Visit>
void for_each_step(const Shape& x, const Sliding& at, Visit visit) {
  Index to = 0;
  for (Index example = 0; example < x[0]; ++example) {
    for (Index window = 0; window < at.count; ++window) {
      for (Index i = 0; i < at.size; ++i, to += x[2]) {
        const Index step = at.first + window * at.stride + i * at.dilation;
        if (step >= 0 && step < x[1]) visit((example * x[1] + step) * x[2], to);
      }
    }
  }
}

}  // namespace

Variable windows(const Variable& x, const Sliding& at) {
  const Shape& shape = x.shape();
  if (shape.size() != 3)
    throw Error("windows needs (batch, steps, width), not {}", to_string(shape));
  const Index width = shape[2];
  Tensor y = Tensor::full({shape[0], at.count, at.size * width}, 0);
  for_each_step(shape, at, [&, in = x.value().values(), out = y.edit()](Index from, Index to) {
    std::copy_n(&in[from], width, &out[to]);
  });
  const auto backward = [=](const Variable& g) {
    Tensor sums = Tensor::full(shape, 0);
    for_each_step(shape, at, [&, in = g.value().values(), out = sums.edit()](Index to, Index from) {
      for (Index i = 0; i < width; ++i) out[to + i] += in[from + i];
    });
    return sums;
  };
  return keeping_axes(op(y, {{x, backward}}), x, 1);
}

}  // namespace nn
