// The differentiable operations. Tensors and numbers convert to constants, and a negative axis
// counts from the end. Each is one function under ops/, with its value and its gradient together.
#pragma once

#include "nn/core/autodiff.hpp"

namespace nn {

// Arithmetic, element by element, with NumPy's broadcasting.
Variable operator+(const Variable& a, const Variable& b);
Variable operator-(const Variable& a, const Variable& b);
Variable operator*(const Variable& a, const Variable& b);
Variable operator/(const Variable& a, const Variable& b);
Variable operator-(const Variable& x);
Variable maximum(const Variable& a, const Variable& b);
Variable minimum(const Variable& a, const Variable& b);
Variable broadcast_to(const Variable& x, const Shape& shape);

/// 1 where a > b, and 0 elsewhere.
Tensor greater(const Variable& a, const Variable& b);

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
Variable softplus(const Variable& x);  ///< log(1 + exp(x)), without overflow.

/// x (..., k) times w (k, n), plus a bias (n) if given. On one-hots this picks rows of w, and the
/// gradient of w holds those rows only.
Variable matmul(const Variable& x, const Variable& w, const Variable& bias = {});

/// The rows of a table, in the shape of `ids` with one more axis. An id of -1 gives zeros.
Variable gather(const Variable& table, const Variable& ids);

// Reductions, over everything or over one axis.
Variable sum(const Variable& x);
Variable mean(const Variable& x);
Variable sum(const Variable& x, int axis, bool keep_axis = false);
Variable mean(const Variable& x, int axis, bool keep_axis = false);
Variable max(const Variable& x, int axis, bool keep_axis = false);

// Shapes.
Variable reshape(const Variable& x, Shape shape);
Variable expand_dims(const Variable& x, int axis);
Variable transpose(const Variable& x);  ///< Of a matrix.
Variable concatenate(const Variables& parts, int axis = -1);
Variable slice(const Variable& x, int axis, Index first, Index count);

/// Probabilities along the last axis.
Variable softmax(const Variable& logits);

/// For each row, -sum(targets * log(softmax(logits))), without forming the probabilities.
Variable softmax_cross_entropy(const Variable& logits, const Variable& targets);

/// Like x with a last axis of 1: 0 for padding, which is a row of all zeros, and 1 for other rows.
Tensor padding_mask(const Variable& x);

inline Variable stop_gradient(const Variable& x) { return x.value(); }

}  // namespace nn
