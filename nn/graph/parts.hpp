// A batch in parts, each of which one thread takes forwards and later backwards. Many small ops,
// which one by one are not worth a second thread, then use all cores and stay in their caches.
#pragma once

#include "nn/core/autodiff.hpp"

namespace nn {

/// Gives what `compute` would give for the whole batch, from parts of `size` examples. `weights`
/// are all the other variables that it reads.
Variable in_parts(const Variables& inputs, const Variables& weights, Index size,
                  const std::function<Variable(const Variables& inputs, Index part)>& compute);

}  // namespace nn
