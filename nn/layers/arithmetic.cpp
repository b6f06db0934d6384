#include "nn/layers/arithmetic.hpp"

#include "nn/graph/registry.hpp"

namespace nn {
namespace {

template <class Operation, bool takes_two>
struct ElementwiseLayer : Layer {
  Variable call(const Variables& inputs, Context& /*context*/) override {
    if (takes_two) expect_inputs(2, inputs.size());
    std::size_t rank = 0;
    for (const Variable& x : inputs) rank = std::max(rank, x.shape().size());
    Variable total;
    for (Variable x : inputs) {
      while (x.shape().size() < rank) x = expand_dims(x, 1);
      total = total ? Operation()(total, x) : x;
    }
    return total;
  }
};
using AddLayer = ElementwiseLayer<std::plus<>, false>;
using SubtractLayer = ElementwiseLayer<std::minus<>, true>;
using MultiplyLayer = ElementwiseLayer<std::multiplies<>, false>;
using DivideLayer = ElementwiseLayer<std::divides<>, true>;

class RescalingLayer : public Layer {
 public:
  explicit RescalingLayer(float scale = 1, float offset = 0) : scale_(scale), offset_(offset) {}

  Variable call(const Variables& inputs, Context& /*context*/) override {
    return only(inputs) * scale_ + offset_;
  }

  void fields(Fields& fields) override {
    fields("scale", scale_, {.required = true});
    fields("offset", offset_);
  }

 private:
  float scale_;
  float offset_;
};

class LambdaLayer : public Layer {
 public:
  explicit LambdaLayer(std::function<Variable(const Variable&)> function)
      : function_(std::move(function)) {}

  Variable call(const Variables& inputs, Context& /*context*/) override {
    return function_(only(inputs));
  }

 private:
  std::function<Variable(const Variable&)> function_;
};

const bool arithmetic_registered =
    register_layer<AddLayer>("Add", {.inputs = {{3, 4}, {4}}}) &&
    register_layer<SubtractLayer>("Subtract", {.inputs = {{3}, {3}}}) &&
    register_layer<MultiplyLayer>("Multiply", {.inputs = {{3, 4}, {3, 1}}}) &&
    register_layer<DivideLayer>("Divide", {.inputs = {{3}, {3}}, .offset = 2}) &&
    register_layer<RescalingLayer>("Rescaling", {R"({"scale": 2, "offset": -1})"});

}  // namespace

Handle<> Add() { return make<AddLayer>(); }
Handle<> Subtract() { return make<SubtractLayer>(); }
Handle<> Multiply() { return make<MultiplyLayer>(); }
Handle<> Divide() { return make<DivideLayer>(); }
Handle<> Rescaling(float scale, float offset) { return make<RescalingLayer>(scale, offset); }
Handle<> Lambda(std::function<Variable(const Variable&)> function) {
  return make<LambdaLayer>(std::move(function));
}

}  // namespace nn
