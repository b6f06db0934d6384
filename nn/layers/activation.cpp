#include "nn/layers/activation.hpp"

#include "nn/base/error.hpp"
#include "nn/graph/registry.hpp"

namespace nn {
namespace {

const std::map<std::string, Variable (*)(const Variable&)>& activations() {
  static const std::map<std::string, Variable (*)(const Variable&)> named = {
      {"linear", [](const Variable& x) { return x; }},
      {"relu", relu},
      {"gelu", gelu},
      {"tanh", tanh},
      {"sigmoid", sigmoid},
      {"softplus", softplus},
      {"softmax", softmax}};
  return named;
}

class ActivationLayer : public Layer {
 public:
  explicit ActivationLayer(std::string activation = "linear")
      : activation_(std::move(activation)) {}

  Variable call(const Variables& inputs, Context& /*context*/) override {
    return activate(activation_, only(inputs));
  }

  void fields(Fields& fields) override {
    fields("activation", activation_, {.choices = activation_names(), .required = true});
  }

 private:
  std::string activation_;
};

class SoftmaxLayer : public Layer {
 public:
  Variable call(const Variables& inputs, Context& /*context*/) override {
    return softmax(only(inputs));
  }
};

const bool activation_registered =
    register_layer<ActivationLayer>("Activation", {R"({"activation": "sigmoid"})"}) &&
    register_layer<SoftmaxLayer>("Softmax");

}  // namespace

Variable activate(const std::string& name, const Variable& x) {
  return find_named(activations(), name, "activation")(x);
}

std::vector<std::string> activation_names() { return names_in(activations()); }

Handle<> Activation(const std::string& name) { return make<ActivationLayer>(name); }
Handle<> Softmax() { return make<SoftmaxLayer>(); }

}  // namespace nn
