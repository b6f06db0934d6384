#include "nn/layers/pooling.hpp"

#include "nn/base/error.hpp"
#include "nn/graph/registry.hpp"

namespace nn {
namespace {

struct FlattenLayer : Layer {
  Variable call(const Variables& inputs, Context& /*context*/) override {
    return reshape(only(inputs).without_mask(), {inputs[0].shape()[0], -1});
  }
};

struct AverageLayer : Layer {
  Variable call(const Variables& inputs, Context& /*context*/) override {
    sequence(only(inputs).shape());
    return mean(inputs[0], 1);
  }
};

struct MaximumLayer : Layer {
  Variable call(const Variables& inputs, Context& /*context*/) override {
    sequence(only(inputs).shape());
    return max(inputs[0], 1);
  }
};

class RepeatVectorLayer : public Layer {
 public:
  explicit RepeatVectorLayer(Index times = 1) : times_(times) {}

  Variable call(const Variables& inputs, Context& /*context*/) override {
    const Shape& shape = only(inputs).shape();
    if (shape.size() != 2) throw Error("it expects the shape (None, width)");
    return broadcast_to(expand_dims(inputs[0], 1), {shape[0], times_, shape[1]});
  }

  void fields(Fields& fields) override {
    fields("n", times_, {.min = 1, .max = largest_id, .required = true});
  }

 private:
  Index times_;
};

struct RaggedAverageLayer : Layer {
  Variable call(const Variables& inputs, Context& /*context*/) override {
    if (inputs.size() > 2) expect_inputs(2, inputs.size());
    for (const Variable& input : inputs) sequence(input.shape());
    const Shape steps(inputs[0].shape().begin(), inputs[0].shape().end() - 1);
    // A layer in between may have changed the steps.
    const Variable& padded = starts_with(inputs.back().shape(), steps) ? inputs.back() : inputs[0];
    return mean(inputs[0].with_mask(padding_mask(padded).reshaped(steps)), 1);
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
    return matmul(one_hot(rows, shape[0] * shape[1]),
                  reshape(inputs[0].without_mask(), {-1, shape[2]}));
  }
};

class MaskingLayer : public Layer {
 public:
  explicit MaskingLayer(float value = 0) : value_(value) {}

  Variable call(const Variables& inputs, Context& /*context*/) override {
    const Variable& x = only(inputs);
    Tensor mask = max(not_equal(x, value_), -1).value();
    if (x.has_mask()) mask = (mask * aligned_with(x.mask(), mask)).value();
    return (x * aligned_with(mask, x)).with_mask(mask);
  }

  void fields(Fields& fields) override { fields("mask_value", value_); }

 private:
  float value_;
};

const bool pooling_registered =
    register_layer<FlattenLayer>("Flatten", {.keeps_padding = true}) &&
    register_layer<MaximumLayer>("GlobalMaxPooling1D") &&
    register_layer<RepeatVectorLayer>("RepeatVector", {R"({"n": 3})", {{4}}}) &&
    register_layer<AverageLayer>("GlobalAveragePooling1D") &&
    register_layer<RaggedAverageLayer>("RaggedAverage") &&
    register_layer<LastStepLayer>("LastStep") && register_layer<MaskingLayer>("Masking");

}  // namespace

Handle<> Flatten() { return make<FlattenLayer>(); }
Handle<> GlobalAveragePooling1D() { return make<AverageLayer>(); }
Handle<> GlobalMaxPooling1D() { return make<MaximumLayer>(); }
Handle<> RepeatVector(Index n) { return make<RepeatVectorLayer>(n); }
Handle<> RaggedAverage() { return make<RaggedAverageLayer>(); }
Handle<> LastStep() { return make<LastStepLayer>(); }
Handle<> Masking(float mask_value) { return make<MaskingLayer>(mask_value); }

}  // namespace nn
