// The differentiable operations. Tensors and numbers convert to constants, and a negative axis
// counts from the end. Each is one function under ops/, with its value and its gradient together.
#pragma once

#include "nn/core/autodiff.hpp"
#include "nn/core/random.hpp"

namespace nn {

// Arithmetic, element by element, with NumPy's broadcasting. A step is real if it is in any
// operand that has a mask.
Variable operator+(const Variable& a, const Variable& b);
Variable operator-(const Variable& a, const Variable& b);
Variable operator*(const Variable& a, const Variable& b);
Variable operator/(const Variable& a, const Variable& b);
Variable operator-(const Variable& x);
Variable maximum(const Variable& a, const Variable& b);
Variable minimum(const Variable& a, const Variable& b);
Variable broadcast_to(const Variable& x, const Shape& shape);

// Comparisons: 1 where they hold, and 0 elsewhere.
Tensor greater(const Variable& a, const Variable& b);
Tensor greater_equal(const Variable& a, const Variable& b);
Tensor less(const Variable& a, const Variable& b);
Tensor less_equal(const Variable& a, const Variable& b);
Tensor equal(const Variable& a, const Variable& b);
Tensor not_equal(const Variable& a, const Variable& b);

/// a where the condition is not 0, and b elsewhere, even if the other one is infinite or NaN.
Variable where(const Variable& condition, const Variable& a, const Variable& b);

// Functions of each element.
Variable exp(const Variable& x);
Variable log(const Variable& x);
Variable sqrt(const Variable& x);
Variable square(const Variable& x);
Variable pow(const Variable& x, float exponent);
Variable abs(const Variable& x);
Variable sigmoid(const Variable& x);
Variable tanh(const Variable& x);
Variable relu(const Variable& x);
Variable gelu(const Variable& x);      ///< x times the normal distribution's share below x.
Variable softplus(const Variable& x);  ///< log(1 + exp(x)), without overflow.

/// x (..., k) times w (k, n), plus a bias (n) if given. On one-hots this picks rows of w, and the
/// gradient of w holds those rows only. With more axes, w (..., k, n) is a stack of matrices, each
/// of which multiplies its own of x (..., m, k).
Variable matmul(const Variable& x, const Variable& w, const Variable& bias = {});

/// The rows of a table, in the shape of `ids` with one more axis. An id of -1 gives zeros.
Variable gather(const Variable& table, const Variable& ids);

// Reductions, over everything or over one axis. They leave out what a mask calls padding, and give
// 0 if that is all there is.
Variable sum(const Variable& x);  ///< The one exception: it adds up all that is there.
Variable mean(const Variable& x);
Variable sum(const Variable& x, int axis, bool keep_axis = false);
Variable mean(const Variable& x, int axis, bool keep_axis = false);
Variable max(const Variable& x, int axis, bool keep_axis = false);

// Shapes.
Variable reshape(const Variable& x, Shape shape);
Variable expand_dims(const Variable& x, int axis);
Variable transpose(const Variable& x);  ///< Reverses the axes.
/// Axis i comes from axes[i].
Variable transpose(const Variable& x, const std::vector<int>& axes);
Variable concatenate(const Variables& parts, int axis = -1);
Variable slice(const Variable& x, int axis, Index first, Index count);

/// Parts of equal size, or of these sizes.
OneOrMany<Variable> split(const Variable& x, Index parts, int axis = -1);
OneOrMany<Variable> split(const Variable& x, const std::vector<Index>& sizes, int axis = -1);

/// Joins along a new axis, and takes apart along one that then goes.
Variable stack(const Variables& parts, int axis = 0);
OneOrMany<Variable> unstack(const Variable& x, int axis = 0);

/// `count` windows of `size` steps each. Steps outside the sequence count as zeros.
struct Sliding {
  Index size;
  Index stride;    ///< From one window to the next.
  Index dilation;  ///< From one step of a window to the next.
  Index first;     ///< Where the first starts.
  Index count;
};

/// From (batch, steps, width) to (batch, count, size · width): each window's steps side by side.
Variable windows(const Variable& x, const Sliding& at);

// Choosing along the last axis.
inline std::vector<Id> argmax(const Variable& x) { return argmax(x.value()); }

struct TopK {
  Variable values;  ///< The largest first.
  Tensor indices;
};
TopK top_k(const Variable& x, Index k);

/// Draws a column for each row, with the probabilities softmax(logits / temperature). At a
/// temperature of 0 that is the largest. `random` moves on, so the next call draws anew.
std::vector<Id> categorical(const Variable& logits, Random& random, float temperature = 1);

/// Probabilities along the last axis, and their logarithms.
Variable softmax(const Variable& logits);
Variable log_softmax(const Variable& logits);

/// For each row, -sum(targets * log(softmax(logits))), without forming the probabilities.
Variable softmax_cross_entropy(const Variable& logits, const Variable& targets);

/// Like x with a last axis of 1: 0 for padding and 1 for other rows. Its mask says which, and
/// without one, padding is a row of all zeros.
Tensor padding_mask(const Variable& x);

/// How often this thread has asked for that. A layer that asks is trusted to mind the padding.
Index padding_mask_calls();

/// The losses of rows of one-hot targets, zeroed and masked where a target is padding.
Variable without_padding(const Variable& losses, const Variable& targets);

/// A mask or weights in the shape of x's first axes, with axes of 1 added so that it broadcasts.
Tensor aligned_with(const Tensor& leading, const Variable& x);

inline Variable stop_gradient(const Variable& x) {
  return Variable(x.value()).with_mask(x.mask(), x.padding());
}

}  // namespace nn
