// Reverse-mode automatic differentiation.
//
// Each op returns a Variable that remembers its inputs, and for each input a function that turns
// the gradient of the op's result into the gradient of that input. `gradients` walks those links
// backwards from the loss. That is all there is; the ops themselves are in ops.hpp.
#pragma once

#include <functional>
#include <vector>

#include "nn/core/variable.hpp"

namespace nn {

/// One input of an op, and how the gradient of the op's result becomes this input's.
struct Edge {
  Variable input;
  std::function<Variable(const Variable& gradient)> backward;
};

/// Makes the result of an op:
///
///     Variable cube(const Variable& x) {
///       return op((x * x * x).value(), {{x, [=](const Variable& g) { return g * 3 * x * x; }}});
///     }
///
/// It keeps the mask of an input of its own shape.
Variable op(Tensor value, std::vector<Edge> edges);

/// The gradient of a single number with respect to each source, which may be a weight or any
/// variable on the way. A source that the loss does not depend on gets zeros. It is an error
/// if a weight on the way has changed since the loss was computed.
Tensors gradients(const Variable& loss, const Variables& sources);

/// While one of these exists, ops on this thread remember nothing.
class NoGradients {
 public:
  NoGradients();
  ~NoGradients();
  static bool is_active();
  NoGradients(const NoGradients&) = delete;
  NoGradients& operator=(const NoGradients&) = delete;
};

}  // namespace nn
