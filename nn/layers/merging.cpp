#include "nn/layers/merging.hpp"

#include "nn/base/error.hpp"
#include "nn/graph/registry.hpp"

namespace nn {
namespace {

const Variable& steps(const Variable& x) {
  if (x.shape().size() != 3) throw Error("it expects the shape (None, steps, width)");
  return x;
}

class ConcatenateLayer : public Layer {
 public:
  explicit ConcatenateLayer(int axis = -1) : axis_(axis) {}
  Variable call(const Variables& inputs, Context& /*context*/) override {
    if (axis_ % std::ssize(inputs[0].shape()) == 0) throw Error("it cannot join along the batch");
    return concatenate(inputs, axis_);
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
};

struct DotLayer : Layer {
  Variable call(const Variables& inputs, Context& /*context*/) override {
    expect_inputs(2, inputs.size());
    return sum(inputs[0] * inputs[1], -1, true);
  }
};

struct FlattenLayer : Layer {
  Variable call(const Variables& inputs, Context& /*context*/) override {
    return reshape(only(inputs), {inputs[0].shape()[0], -1});
  }
};

struct AverageLayer : Layer {
  Variable call(const Variables& inputs, Context& /*context*/) override {
    return mean(steps(only(inputs)), 1);
  }
};

struct RaggedAverageLayer : Layer {
  Variable call(const Variables& inputs, Context& /*context*/) override {
    if (inputs.size() > 2) expect_inputs(2, inputs.size());
    const Tensor mask = padding_mask(steps(inputs.back()));
    return sum(steps(inputs[0]) * mask, 1) * (1 / maximum(sum(mask, 1), 1));
  }
};

const bool registered = register_layer<ConcatenateLayer>("Concatenate", {.inputs = {{2}, {3}}}) &&
                        register_layer<AddLayer>("Add", {.inputs = {{3}, {3}}}) &&
                        register_layer<DotLayer>("Dot", {.inputs = {{3}, {3}}}) &&
                        register_layer<FlattenLayer>("Flatten") &&
                        register_layer<AverageLayer>("GlobalAveragePooling1D") &&
                        register_layer<RaggedAverageLayer>("RaggedAverage");

}  // namespace

Handle<> Concatenate(int axis) { return make<ConcatenateLayer>(axis); }
Handle<> Add() { return make<AddLayer>(); }
Handle<> Dot() { return make<DotLayer>(); }
Handle<> Flatten() { return make<FlattenLayer>(); }
Handle<> GlobalAveragePooling1D() { return make<AverageLayer>(); }
Handle<> RaggedAverage() { return make<RaggedAverageLayer>(); }

}  // namespace nn
