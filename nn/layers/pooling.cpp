#include "nn/layers/pooling.hpp"

#include "nn/graph/registry.hpp"

namespace nn {
namespace {

Variable masked_mean(const Variable& x, const Tensor& mask) {
  return sum(x * mask, 1) * (1 / maximum(sum(mask, 1), 1));
}

struct FlattenLayer : Layer {
  Variable call(const Variables& inputs, Context& /*context*/) override {
    return reshape(only(inputs), {inputs[0].shape()[0], -1});
  }
};

struct AverageLayer : Layer {
  Variable call(const Variables& inputs, Context& /*context*/) override {
    sequence(only(inputs).shape());
    return inputs[0].mask() ? masked_mean(inputs[0], padding_mask(inputs[0])) : mean(inputs[0], 1);
  }
};

struct RaggedAverageLayer : Layer {
  Variable call(const Variables& inputs, Context& /*context*/) override {
    if (inputs.size() > 2) expect_inputs(2, inputs.size());
    for (const Variable& input : inputs) sequence(input.shape());
    return masked_mean(inputs[0], padding_mask(inputs.back()));
  }
};

struct LastStepLayer : Layer {
  Variable call(const Variables& inputs, Context& /*context*/) override {
    const Shape& shape = sequence(only(inputs).shape());
    const Tensor mask = inputs[0].mask();
    std::vector<Id> rows(shape[0], -1);
    for (Index row = 0; row < shape[0] * shape[1]; ++row) {
      if (!mask || mask.values()[row] != 0) rows[row / shape[1]] = static_cast<Id>(row);
    }
    if (shape[0] == 0) return Tensor::zeros({0, shape[2]});
    return matmul(one_hot(rows, shape[0] * shape[1]), reshape(inputs[0], {-1, shape[2]}));
  }
};

class MaskingLayer : public Layer {
 public:
  explicit MaskingLayer(float value = 0) : value_(value) {}

  Variable call(const Variables& inputs, Context& /*context*/) override {
    return only(inputs) * aligned_with(compute_mask(inputs, inputs[0]), inputs[0]);
  }

  Tensor compute_mask(const Variables& inputs, const Variable& /*output*/) const override {
    return max(not_equal(inputs[0], value_), -1).value();
  }

  void fields(Fields& fields) override { fields("mask_value", value_); }

 private:
  float value_;
};

const bool pooling_registered = register_layer<FlattenLayer>("Flatten") &&
                                register_layer<AverageLayer>("GlobalAveragePooling1D") &&
                                register_layer<RaggedAverageLayer>("RaggedAverage") &&
                                register_layer<LastStepLayer>("LastStep") &&
                                register_layer<MaskingLayer>("Masking");

}  // namespace

Handle<> Flatten() { return make<FlattenLayer>(); }
Handle<> GlobalAveragePooling1D() { return make<AverageLayer>(); }
Handle<> RaggedAverage() { return make<RaggedAverageLayer>(); }
Handle<> LastStep() { return make<LastStepLayer>(); }
Handle<> Masking(float mask_value) { return make<MaskingLayer>(mask_value); }

}  // namespace nn
