// Trains a layer whose op is made of the user's own Eigen products.
#include <nn/eigen.hpp>
#include <nn/nn.hpp>

namespace {

nn::Tensor tensor_of(const nn::Matrix& matrix) {
  return {{matrix.rows(), matrix.cols()}, std::span(matrix.data(), matrix.size())};
}

nn::Variable product(const nn::Variable& a, const nn::Variable& b) {
  const auto to_a = [b](const nn::Variable& g) {
    return tensor_of(as_matrix(g.value()) * as_matrix(b.value()).transpose());
  };
  const auto to_b = [a](const nn::Variable& g) {
    return tensor_of(as_matrix(a.value()).transpose() * as_matrix(g.value()));
  };
  return nn::op(tensor_of(as_matrix(a.value()) * as_matrix(b.value())), {{a, to_a}, {b, to_b}});
}

struct Mix : nn::Layer {
  void build(const nn::Shapes& inputs) override {
    kernel = add_weight("kernel", {inputs[0].back(), 16});
  }
  nn::Variable call(const nn::Variables& inputs, nn::Context& /*context*/) override {
    return tanh(product(only(inputs), kernel));
  }
  nn::Variable kernel;
};

const bool registered = nn::register_layer<Mix>("Mix", {.inputs = {{3}}});

}  // namespace

int main() {
  nn::check_layer("Mix");
  const auto x = nn::Tensor::matrix({{0, 0}, {0, 1}, {1, 0}, {1, 1}});
  auto model =
      nn::Sequential(nn::Input(2), {nn::Dense(16), nn::make<Mix>(), nn::Dense(1, "sigmoid")});
  model.compile(nn::Adam(0.02), nn::BinaryCrossEntropy());
  const double loss = model.fit(x, nn::ids({0, 1, 1, 0}), {.epochs = 200})["loss"].back();
  fmt::print("loss: {:.4f}\n", loss);
  return loss < 0.05 ? 0 : 1;
}
