// XOR, the smallest problem that needs a hidden layer. `xor FILE` also saves the model.
#include <iostream>
#include <nn/nn.hpp>

int main(int argc, char** argv) {
  const auto x = nn::Tensor::matrix({{0, 0}, {0, 1}, {1, 0}, {1, 1}});
  const auto y = nn::Tensor::matrix({{0}, {1}, {1}, {0}});

  auto model = nn::Sequential(nn::Input(2), {nn::Dense(8, "tanh"), nn::Dense(1, "sigmoid")});
  model.compile(nn::Adam(0.05), nn::BinaryCrossEntropy());
  model.fit(x, y, {.epochs = 300});

  std::cout << model.summary() << model.predict(x) << '\n';
  if (argc > 1) model.save(argv[1]);
}
