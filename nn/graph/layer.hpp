// What a layer is. A new one overrides `build` and `call`, and needs no backward code.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "nn/graph/initializers.hpp"
#include "nn/io/fields.hpp"
#include "nn/ops.hpp"

namespace nn {

using Shapes = std::vector<Shape>;

/// What a layer may need to know besides its inputs.
struct Context {
  bool training = false;
  Random random{0};  ///< The model gives each layer a stream of its own at each step.
};

class Layer {
 public:
  struct Weight {
    std::string name;  ///< For a weight of a layer that this one holds, "inner/kernel".
    Variable variable;
    Initializer initializer;
    bool learned = true;  ///< False for a table that the layer only reads.
  };

  Layer() = default;
  Layer(const Layer&) = delete;
  Layer& operator=(const Layer&) = delete;
  virtual ~Layer() = default;

  /// Adds the weights. Runs once, when the layer is first applied. Each shape starts with the
  /// batch, which is 0 here.
  virtual void build(const Shapes& /*inputs*/) {}

  /// Computes the output from ops. It first runs on an empty batch, to find the output's shape.
  /// Any layers that it applies then, as `inner(x, context)`, become part of this one.
  virtual Variable call(const Variables& inputs, Context& context) = 0;

  /// The output's mask. By default, the one that the ops of `call` left it; and an error if they
  /// lost the padding, unless `call` asked for `padding_mask`.
  virtual Tensor compute_mask(const Variables& inputs, const Variable& output) const;

  /// For speed, in a layer of many ops whose examples never affect each other: `call` then runs on
  /// parts of so many examples, in several threads at once. 0 keeps the batch whole.
  virtual Index part_size(const Variables& /*inputs*/) const { return 0; }

  /// Declares the settings that configs may give and saved models keep.
  virtual void fields(Fields& /*fields*/) {}

  /// The name that the user gave, if any; a Model names the other layers.
  std::string name;

  /// Freezes or thaws all weights, with effect from the next step.
  void set_trainable(bool trainable);
  bool trainable() const { return trainable_; }

  const std::vector<Weight>& weights() const { return weights_; }

  /// Gives a built layer's weight its values.
  void set_weight(const std::string& weight, Tensor value);

  /// Builds the layer if it is new, and calls it. Errors name it as `label`, with the input shapes.
  /// `shapes` are for `build`, if they are not those of the inputs.
  Variable apply(const Variables& inputs, Context& context, const std::string& label = {},
                 const Shapes& shapes = {});

 protected:
  Variable add_weight(std::string weight, Shape shape,
                      const std::string& initial = "glorot_uniform");
  Variable add_weight(std::string weight, Shape shape, Initializer initial, bool learned = true);

 private:
  void adopt(const Layer& inner);
  Variable masked_call(const Variables& inputs, Context context);

  std::vector<Weight> weights_;
  std::map<const Layer*, std::string> inner_names_;  // Only while it is being built.
  bool built_ = false;
  bool trainable_ = true;
};

/// The name that a layer was registered under, or else the name of its class.
std::string layer_type(const Layer& layer);

/// The first of "dense", "dense_1" and so on that is not `taken`, as Keras names layers.
std::string free_name(const std::string& type,
                      const std::function<bool(const std::string&)>& taken);

/// Throws unless a layer was given as many inputs as it expects.
void expect_inputs(std::size_t expected, std::size_t given);

/// Returns its argument, or throws unless that is (batch, steps, width).
const Shape& sequence(const Shape& shape);

/// The input of a layer that takes exactly one.
template <class T>
const T& only(const std::vector<T>& inputs) {
  expect_inputs(1, inputs.size());
  return inputs[0];
}

}  // namespace nn
