// How ops pass masks on. Variable::mask has the rule.
#pragma once

#include "nn/core/variable.hpp"

namespace nn {

/// The result of an op on these inputs, with this mask.
inline Variable with_mask_from(const Variable& result, const Variables& inputs, Tensor mask) {
  Padding padding = Padding::unknown;
  for (const Variable& input : inputs)
    padding = std::max(padding, input ? input.padding() : padding);
  return result.with_mask(std::move(mask), padding);
}

/// For an op that keeps the first `axes` axes of x as they are.
inline Variable keeping_axes(const Variable& result, const Variable& x, int axes) {
  if (!x.has_mask() || x.mask().rank() <= axes) return result.with_mask(x.mask(), x.padding());
  return result.with_mask({}, x.has_padding() ? Padding::lost : x.padding());
}

}  // namespace nn
