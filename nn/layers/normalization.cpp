#include "nn/layers/normalization.hpp"

#include "nn/graph/registry.hpp"

namespace nn {
namespace {

class LayerNormalizationLayer : public Layer {
 public:
  explicit LayerNormalizationLayer(LayerNormalizationOptions options = {}) : options_(options) {}

  void build(const Shapes& inputs) override {
    if (options_.scale) gamma_ = add_weight("gamma", {only(inputs).back()}, "ones");
    if (options_.center) beta_ = add_weight("beta", {only(inputs).back()}, "zeros");
  }

  Variable call(const Variables& inputs, Context& /*context*/) override {
    const Variable centred = only(inputs) - mean(inputs[0], -1, true);
    const Variable variance = mean(square(centred), -1, true);
    Variable y = centred * (1 / sqrt(variance + options_.epsilon));
    if (gamma_) y = y * gamma_;
    return beta_ ? y + beta_ : y;
  }

  void fields(Fields& fields) override {
    fields("epsilon", options_.epsilon, {.min = 0});
    fields("center", options_.center);
    fields("scale", options_.scale);
  }

 private:
  LayerNormalizationOptions options_;
  Variable gamma_;
  Variable beta_;
};

const bool normalization_registered = register_layer<LayerNormalizationLayer>("LayerNormalization");

}  // namespace

Handle<> LayerNormalization(LayerNormalizationOptions options) {
  return make<LayerNormalizationLayer>(options);
}

}  // namespace nn
