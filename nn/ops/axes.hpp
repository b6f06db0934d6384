// A tensor seen from one of its axes, as (outer, extent, inner).
#pragma once

#include "nn/base/error.hpp"
#include "nn/core/tensor.hpp"

namespace nn {

struct Axis {
  int index;
  Index outer = 1;
  Index extent = 1;
  Index inner = 1;

  Axis(const Shape& shape, int axis)
      : index(axis < 0 ? axis + static_cast<int>(shape.size()) : axis) {
    if (index < 0 || index >= std::ssize(shape)) {
      throw Error("the shape {} has no axis {}", to_string(shape), axis);
    }
    for (int i = 0; i < std::ssize(shape); ++i)
      (i < index ? outer : i > index ? inner : extent) *= shape[i];
  }

  Shape with_extent(Shape shape, Index changed) const {
    shape[index] = changed;
    return shape;
  }
};

}  // namespace nn
