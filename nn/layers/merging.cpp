#include "nn/layers/merging.hpp"

#include "nn/base/error.hpp"
#include "nn/graph/registry.hpp"

namespace nn {
namespace {

class ConcatenateLayer : public Layer {
 public:
  explicit ConcatenateLayer(int axis = -1) : axis_(axis) {}
  Variable call(const Variables& inputs, Context& /*context*/) override {
    if (axis_ % std::ssize(inputs[0].shape()) == 0) throw Error("it cannot join along the batch");
    return concatenate(inputs, axis_);
  }

  // Two sequences in a row have their masks in a row.
  Tensor compute_mask(const Variables& inputs, const Variable& output) const override {
    const bool joins_steps =
        output.value().rank() > 2 && (axis_ == 1 || axis_ == 1 - output.value().rank());
    if (!joins_steps ||
        std::ranges::none_of(inputs, [](const Variable& x) { return static_cast<bool>(x.mask()); }))
      return Layer::compute_mask(inputs, output);
    Variables masks;
    for (const Variable& x : inputs)
      masks.emplace_back(x.mask() ? x.mask() : Tensor::full({x.shape()[0], x.shape()[1]}, 1));
    return concatenate(masks, 1).value();
  }

  void fields(Fields& fields) override { fields("axis", axis_); }

 private:
  int axis_;
};

struct AddLayer : Layer {
  Variable call(const Variables& inputs, Context& /*context*/) override {
    Variable total = inputs[0];
    for (std::size_t i = 1; i < inputs.size(); ++i) total = total + inputs[i];
    return total;
  }

  // A step is real if it is in any of the inputs that have a mask, as in Keras.
  Tensor compute_mask(const Variables& inputs, const Variable& output) const override {
    Tensor mask = Layer::compute_mask(inputs, output);
    for (const Variable& x : inputs) {
      if (mask && x.mask().shape() == mask.shape()) mask = maximum(mask, x.mask()).value();
    }
    return mask;
  }
};

class DotLayer : public Layer {
 public:
  explicit DotLayer(DotOptions options = {}) : options_(options) {}

  Variable call(const Variables& inputs, Context& /*context*/) override {
    expect_inputs(2, inputs.size());
    const Shape& a = inputs[0].shape();
    const Shape& b = inputs[1].shape();
    if (options_.stepwise || (a.size() == 2 && b.size() == 2))
      return sum(inputs[0] * inputs[1], -1, true);
    Shape shape(a.begin(), a.end() - 1);
    shape.insert(shape.end(), b.begin() + 1, b.end() - 1);
    const auto rows = [](const Variable& x) {
      return reshape(x, {x.shape()[0], -1, x.shape().back()});
    };
    return reshape(matmul(rows(inputs[0]), transpose(rows(inputs[1]), {0, 2, 1})), shape);
  }

  Tensor compute_mask(const Variables& /*inputs*/, const Variable& /*output*/) const override {
    return {};
  }
  void fields(Fields& fields) override { fields("stepwise", options_.stepwise); }

 private:
  DotOptions options_;
};

const bool merging_registered =
    register_layer<ConcatenateLayer>("Concatenate", {.inputs = {{2}, {3}}}) &&
    register_layer<AddLayer>("Add", {.inputs = {{3}, {3}}}) &&
    register_layer<DotLayer>("Dot", {.inputs = {{2, 3}, {4, 3}}});

}  // namespace

Handle<> Concatenate(int axis) { return make<ConcatenateLayer>(axis); }
Handle<> Add() { return make<AddLayer>(); }
Handle<> Dot(DotOptions options) { return make<DotLayer>(options); }

}  // namespace nn
