// The values that ops take and give. autodiff.hpp says how they are linked.
#pragma once

#include <memory>
#include <vector>

#include "nn/core/tensor.hpp"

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

}  // namespace nn
