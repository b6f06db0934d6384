// The values that ops take and give. autodiff.hpp says how they are linked.
#pragma once

#include <memory>
#include <vector>

#include "nn/core/tensor.hpp"

namespace nn {

struct Edge;

/// What became of the padding of the sequences that a value was computed from. An op's result has
/// the last of these that any of its inputs has.
enum class Padding : std::uint8_t {
  unknown,  ///< No mask has reached it.
  known,    ///< Its mask tells, or it has none because a reduction has left the padding out.
  lost,     ///< An op has moved padded steps to where no mask can follow them.
};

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
  const Tensor& value() const&;
  const Shape& shape() const& { return value().shape(); }
  Tensor value() const&& { return value(); }
  Shape shape() const&& { return shape(); }

  /// Which steps of a sequence are real: 1 for those and 0 for padding, in the shape of the first
  /// axes, such as (batch, steps). It is no tensor if nothing is known of padding.
  ///
  /// An op that keeps those axes keeps the mask, and one that reduces them leaves the padding out.
  /// Any other loses it, and a layer must not return such a value until it has said `with_mask` or
  /// `without_mask`. While gradients are computed, nothing has a mask.
  Tensor mask() const { return has_mask() ? *mask_ : Tensor(); }
  Variable with_mask(Tensor mask, Padding padding = Padding::known) const;
  Variable without_mask() const { return with_mask({}); }

  bool has_mask() const { return mask_ && !are_masks_off(); }
  bool has_padding() const;  ///< Whether its mask has a 0.
  Padding padding() const { return padding_; }

  /// Changes a weight for everyone who holds it. The shape must stay the same.
  void assign(Tensor value) const;
  std::span<float> edit() const;

  /// Makes this weight, for everyone who holds it, another name for one of the same shape.
  void tie_to(const Variable& other) const;

  /// Where a weight's values come from: `given` by a user or by training, still `undrawn`, or else
  /// the name of the random stream that drew them.
  enum Origin : std::uint64_t { given, undrawn };
  std::uint64_t origin() const;
  void set_origin(std::uint64_t origin) const;

  /// Whether gradients flow to this variable. Turn it off to freeze a weight.
  bool is_tracked() const;
  void set_tracked(bool tracked) const;

  /// If this is `softmax(x)` or `sigmoid(x)`, then x, and else nothing. Losses start from the
  /// logits, because probabilities round to 0 and 1.
  enum class Activation { softmax, sigmoid };
  Variable logits(Activation activation) const;
  void set_logits(Activation activation, const Variable& logits) const;

  /// Handles are the same if they share one variable.
  bool same_as(const Variable& other) const {
    return node_ && other.node_ ? &node() == &other.node() : node_ == other.node_;
  }

 private:
  struct Node;
  friend Variable op(Tensor value, std::vector<Edge> edges);
  friend Tensors gradients(const Variable& loss, const std::vector<Variable>& sources);

  Node& node() const;
  void follow_mask(const Variable& input);

  // While one exists, no variable on this thread shows its mask.
  struct NoMasks {
    NoMasks();
    ~NoMasks();
    NoMasks(const NoMasks&) = delete;
    NoMasks& operator=(const NoMasks&) = delete;
  };
  static bool are_masks_off();

  std::shared_ptr<Node> node_;
  std::shared_ptr<const Tensor> mask_;
  Padding padding_ = Padding::unknown;
};

using Variables = std::vector<Variable>;

}  // namespace nn

template <>
struct fmt::formatter<nn::Variable> : fmt::formatter<nn::Tensor> {
  auto format(const nn::Variable& variable, fmt::format_context& context) const {
    return fmt::formatter<nn::Tensor>::format(variable.value(), context);
  }
};
