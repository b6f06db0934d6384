// sequences gru|lstm|conv|transformer STEPS WIDTH: prints the median seconds of a training step.
// keras_peer.py has the same models.
#include <algorithm>
#include <chrono>

#include "nn/nn.hpp"

int main(int argc, char** argv) try {
  if (argc != 4) throw nn::Error("give gru, lstm, conv or transformer, the steps and the width");
  constexpr nn::Index batch = 32;
  constexpr nn::Index symbols = 64;
  const nn::Index width = std::stoi(argv[3]);
  const nn::Index steps = std::stoi(argv[2]);
  const std::map<std::string, nn::Handle<>> layers{
      {"gru", nn::GRU(width, {.return_sequences = true})},
      {"lstm", nn::LSTM(width, {.return_sequences = true})},
      {"conv", nn::Conv1D(width, 5, {.padding = "causal", .activation = "relu"})},
      {"transformer", nn::TransformerBlock(4, 4 * width, {.use_causal_mask = true})}};
  const nn::Handle<>& middle = layers.at(argv[1]);
  auto model = nn::Sequential(
      nn::Input(steps), {nn::Embedding(symbols, width), middle, nn::Dense(symbols, "softmax")});
  model.compile("adam", "sparse_categorical_crossentropy");

  nn::Random random;
  const auto draw = [&] {
    std::vector<nn::Id> ids(batch * steps);
    for (nn::Id& id : ids) id = static_cast<nn::Id>(random.below(symbols));
    return nn::ids(ids, {batch, steps});
  };
  const nn::Dataset data(draw(), draw());
  std::vector<double> seconds;
  for (int i = 0; i < 17; ++i) {
    const auto start = std::chrono::steady_clock::now();
    model.fit(data, {.batch_size = batch});
    seconds.push_back(
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  std::sort(seconds.begin() + 2, seconds.end());  // The first two warm up, as for Keras.
  fmt::print("{{\"seconds\": {{\"step\": {}}}}}\n", seconds[2 + 7]);
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
