#include "nn/graph/registry.hpp"
#include "nn/layers/normalization.hpp"

namespace nn {
namespace {

class BatchNormalizationLayer : public Layer {
 public:
  explicit BatchNormalizationLayer(BatchNormalizationOptions options = {}) : options_(options) {}

  void build(const Shapes& inputs) override {
    const Shape width{only(inputs).back()};
    if (options_.scale) gamma_ = add_weight("gamma", width, "ones");
    if (options_.center) beta_ = add_weight("beta", width, "zeros");
    moving_mean_ = add_weight("moving_mean", width, initializer("zeros"), /*learned=*/false);
    moving_variance_ = add_weight("moving_variance", width, initializer("ones"), /*learned=*/false);
  }

  Variable call(const Variables& inputs, Context& context) override {
    const Variable& x = only(inputs);
    // Frozen by itself or with a layer that holds it, it keeps to what it has learned.
    const bool is_frozen = !trainable() || (gamma_ && !gamma_.is_tracked());
    Variable centre = moving_mean_.value();
    Variable variance = moving_variance_.value();
    const bool is_all_padding = x.has_mask() && sum(x.mask()).value().item() == 0;
    if (context.training && !is_frozen && !is_all_padding) {
      const Shape rows{-1, x.shape().back()};
      centre = mean(reshape(x, rows), 0);
      variance = mean(reshape(square(x - centre), rows), 0);
      follow(moving_mean_, centre);
      follow(moving_variance_, variance);
    }
    const Variable scale = (gamma_ ? gamma_ : 1) / sqrt(variance + options_.epsilon);
    return beta_ ? (x - centre) * scale + beta_ : (x - centre) * scale;
  }

  void fields(Fields& fields) override {
    fields("momentum", options_.momentum, {.min = 0, .max = 1});
    fields("epsilon", options_.epsilon, {.min = 0});
    fields("center", options_.center);
    fields("scale", options_.scale);
  }

 private:
  void follow(const Variable& moving, const Variable& now) const {
    moving.assign(
        (moving.value() * options_.momentum + now.value() * (1 - options_.momentum)).value());
  }

  BatchNormalizationOptions options_;
  Variable gamma_;
  Variable beta_;
  Variable moving_mean_;
  Variable moving_variance_;
};

const bool batch_normalization_registered =
    register_layer<BatchNormalizationLayer>("BatchNormalization");

}  // namespace

Handle<> BatchNormalization(BatchNormalizationOptions options) {
  return make<BatchNormalizationLayer>(options);
}

}  // namespace nn
