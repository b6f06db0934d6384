// Applies a model of train_classifier.cpp to texts on the command line.
#include <models/models.hpp>
#include <nn/nn.hpp>

int main(int argc, char** argv) try {
  if (argc < 3) throw nn::Error("give a model's file, and then texts");
  const auto model = nn::Model::load(argv[1]);
  const auto file = nn::Safetensors::open(argv[1]);
  const models::Vocabulary words = models::read_vocabulary(file);
  const models::Tokenizer tokenizer({});
  for (const char* text : std::span(argv + 2, argv + argc)) {
    std::vector<nn::Id> row;
    for (const auto& token : tokenizer.tokens(text)) {
      if (const auto id = words.find(token)) row.push_back(*id);
    }
    if (row.empty()) throw nn::Error("no word of \"{}\" is known", text);
    const nn::Tensor shares = model.predict(nn::ragged_ids({row}));
    const nn::Id best = nn::argmax(shares)[0];
    fmt::print("{} {:.2f}\n", file.text(fmt::format("label {}", best)), shares.values()[best]);
  }
} catch (const nn::Error& error) {
  fmt::print(stderr, "classify: {}\n", error.what());
  return 1;
}
