#include "nn/layers/dense.hpp"

#include "nn/graph/registry.hpp"
#include "nn/layers/activation.hpp"

namespace nn {
namespace {

class DenseLayer : public Layer {
 public:
  explicit DenseLayer(Index units = 1, DenseOptions options = {})
      : units_(units), options_(std::move(options)) {}

  void build(const Shapes& inputs) override {
    kernel_ = add_weight("kernel", {only(inputs).back(), units_}, options_.kernel_initializer);
    if (options_.use_bias) {
      bias_ = add_weight("bias", {options_.scalar_bias ? 1 : units_}, options_.bias_initializer);
    }
  }

  Variable call(const Variables& inputs, Context& /*context*/) override {
    return activate(options_.activation, matmul(only(inputs), kernel_, bias_));
  }

  void fields(Fields& fields) override {
    fields("units", units_, {.min = 1, .max = largest_id, .required = true});
    fields("activation", options_.activation, {.choices = activation_names()});
    fields("use_bias", options_.use_bias);
    fields("kernel_initializer", options_.kernel_initializer, {.choices = initializer_names()});
    fields("bias_initializer", options_.bias_initializer, {.choices = initializer_names()});
    fields("scalar_bias", options_.scalar_bias);
  }

 private:
  Index units_;
  DenseOptions options_;
  Variable kernel_;
  Variable bias_;
};

const bool dense_registered =
    register_layer<DenseLayer>("Dense", {R"({"units": 5, "activation": "tanh"})"});

}  // namespace

Handle<> Dense(Index units, DenseOptions options) {
  return make<DenseLayer>(units, std::move(options));
}

Handle<> Dense(Index units, const char* activation) {
  return Dense(units, {.activation = activation});
}

}  // namespace nn
