// An op, a layer, a loss, an optimizer and a callback of one's own. They learn a sine wave twice:
// through `fit`, and in a hand-written loop.
#include <nn/nn.hpp>

namespace {

// x + sin(x)^2, an activation that suits waves.
nn::Variable snake(const nn::Variable& x) {
  nn::Tensor value = x.value();
  for (float& v : value.edit()) v += std::sin(v) * std::sin(v);
  const auto backward = [x](const nn::Variable& gradient) {
    nn::Tensor slope = x.value();
    for (float& v : slope.edit()) v = 1 + std::sin(2 * v);
    return gradient * slope;
  };
  return nn::op(value, {{x, backward}});
}

struct Snake : nn::Layer {
  nn::Variable call(const nn::Variables& inputs, nn::Context& /*context*/) override {
    return snake(only(inputs));
  }
};

// Squared for small errors, and linear for large ones.
nn::Variable huber(const nn::Variable& target, const nn::Variable& prediction) {
  const auto error = abs(prediction - target);
  const auto small = minimum(error, 1);
  return square(small) / 2 + (error - small);
}

struct RMSprop : nn::Optimizer {
  explicit RMSprop(nn::Schedule rate) : Optimizer(std::move(rate), /*state=*/{0}) {}

  void update(const Stretch& chunk) const override {
    const auto [weight, gradient, state, rate] = chunk;
    for (std::size_t i = 0; i < weight.size(); ++i) {
      state[0][i] = 0.9F * state[0][i] + 0.1F * gradient[i] * gradient[i];
      weight[i] -= rate * gradient[i] / std::sqrt(state[0][i] + 1e-7F);
    }
  }
};

nn::Callback StopBelow(double loss) {
  return {.on_epoch_end = [loss](nn::Model& /*model*/, nn::Progress& progress) {
    if (progress.history["loss"].back() < loss) progress.stop = true;
  }};
}

nn::Model network() {
  return nn::Sequential(nn::Input(1), {nn::Dense(16), nn::make<Snake>(), nn::Dense(1)});
}

}  // namespace

int main() {
  const nn::Tensor x = nn::random_uniform({128, 1}, nn::Random(1), -3, 3);
  nn::Tensor y = x;
  for (float& v : y.edit()) v = std::sin(v);

  nn::check_gradients([](const nn::Variables& inputs) { return snake(inputs[0]); },
                      {nn::Tensor({3}, {-1, 0.5F, 2})});

  nn::Model fitted = network();
  fitted.compile(std::make_shared<RMSprop>(nn::CosineDecay(0.02, 1200)), huber);
  const auto history = fitted.fit(x, y, {.epochs = 300, .callbacks = {StopBelow(0.002)}});
  fmt::print("first loss: {:.4f}\nlast loss: {:.4f}\nepochs: {}\n", history["loss"].front(),
             history["loss"].back(), history["loss"].size());

  const nn::Model model = network();
  RMSprop optimizer(nn::CosineDecay(0.02, 1000));
  for (int step = 0; step < 1000; ++step) {
    const nn::Variable prediction = model.call(x, {.training = true})[0];
    const nn::Variable loss = mean(huber(y, prediction));
    const nn::Variables weights = model.trainable_weights();
    optimizer.apply(nn::gradients(loss, weights), weights);
  }
  fmt::print("loss after the loop: {:.4f}\n", mean(huber(y, model.predict(x))).value().item());
}
