#include "nn/cpu/strided.hpp"

#include "nn/cpu/parallel.hpp"

namespace nn {

void copy_strided(const float* from, std::span<const Index> shape, std::span<const Index> steps,
                  float* to) {
  const Index width = shape.back();
  const Index step = steps.back();
  Index rows = 1;
  for (const Index extent : shape.first(shape.size() - 1)) rows *= extent;
  parallel_ranges(rows, width, [&](Index first, Index last) {
    for (Index row = first; row < last; ++row) {
      const float* source = from;
      for (Index axis = std::ssize(shape) - 2, rest = row; axis >= 0; rest /= shape[axis--])
        source += rest % shape[axis] * steps[axis];
      if (step == 1) {
        std::copy_n(source, width, to + row * width);
      } else {
        for (Index i = 0; i < width; ++i) to[row * width + i] = source[i * step];
      }
    }
  });
}

}  // namespace nn
