// Reverse-mode automatic differentiation.
//
// Each op returns a Variable that remembers its inputs, and for each input a function that turns
// the gradient of the op's result into the gradient of that input. `gradients` walks those links
// backwards from the loss. That is all there is; the ops themselves are in ops.hpp.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "nn/tensor.hpp"

namespace nn {

struct Edge;

/// A shared handle to a tensor and to how it was computed.
class Variable {
 public:
  Variable() = default;

  /// A constant.
  Variable(Tensor value);
  Variable(float value);

  /// A value to take gradients with respect to, such as a weight.
  static Variable tracked(Tensor value);

  explicit operator bool() const { return node_ != nullptr; }
  const Tensor& value() const;
  const Shape& shape() const { return value().shape(); }

  /// Changes a weight for everyone who holds it. The shape must stay the same.
  void assign(Tensor value) const;
  std::span<float> edit() const;

  /// Whether gradients flow to this variable. Turn it off to freeze a weight.
  bool is_tracked() const;
  void set_tracked(bool tracked) const;

  /// If this is `softmax(x)` or `sigmoid(x)`, then x, and else nothing. Losses start from the
  /// logits, because probabilities round to 0 and 1.
  enum class Squash { softmax, sigmoid };
  Variable logits(Squash squash) const;
  void set_logits(Squash squash, const Variable& logits) const;

  /// Handles are the same if they share one variable.
  bool same_as(const Variable& other) const { return node_ == other.node_; }

 private:
  struct Node;
  friend Variable op(Tensor value, std::vector<Edge> edges);
  friend std::vector<Tensor> gradients(const Variable& loss, const std::vector<Variable>& sources);

  Node& node() const;

  std::shared_ptr<Node> node_;
};

using Variables = std::vector<Variable>;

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
Variable op(Tensor value, std::vector<Edge> edges);

/// The gradient of a single number with respect to each source, which may be a weight or any
/// variable on the way. A source that the loss does not depend on gets zeros.
std::vector<Tensor> gradients(const Variable& loss, const Variables& sources);

/// While one of these exists, ops on this thread remember nothing.
class NoGradients {
 public:
  NoGradients();
  ~NoGradients();
  NoGradients(const NoGradients&) = delete;
  NoGradients& operator=(const NoGradients&) = delete;
};

}  // namespace nn
