// A GRU learns to spell, a letter at a time, and then makes up names of its own.
#include <nn/nn.hpp>

int main() {
  const std::vector<std::string> names{"amelia", "anna",   "bella", "carla",  "clara", "daniela",
                                       "elena",  "emilia", "ella",  "helena", "lena",  "maria",
                                       "marina", "marta",  "mila",  "nina",   "sara",  "selina"};
  // The letters are 1 to 26. A 0 starts and ends each name, and the targets are one step ahead.
  std::vector<std::vector<nn::Id>> inputs, targets;
  for (const std::string& name : names) {
    std::vector<nn::Id> ids{0};
    for (const char letter : name) ids.push_back(letter - 'a' + 1);
    ids.push_back(0);
    inputs.emplace_back(ids.begin(), ids.end() - 1);
    targets.emplace_back(ids.begin() + 1, ids.end());
  }

  const auto embedding = nn::Embedding(27, 16);
  auto model = nn::Sequential(
      nn::Input(nn::any_length),
      {embedding, nn::GRU(16, {.return_sequences = true}), nn::TiedDense(embedding)});
  model.compile(nn::Adam(0.02), nn::SparseCategoricalCrossEntropy({.from_logits = true}));
  const auto history = model.fit(nn::ragged_ids(inputs), nn::ragged_ids(targets), {.epochs = 150});
  fmt::print("perplexity: {:.2f}\n", std::exp(history["loss"].back()));

  nn::Random random;
  for (int count = 0; count < 8; ++count) {
    std::vector<nn::Id> ids{0};
    while (ids.size() < 12) {
      const nn::Tensor logits = model.predict(nn::ragged_ids({ids}));
      ids.push_back(nn::categorical(logits, random, /*temperature=*/0.8F).back());
      if (ids.back() == 0) break;
      fmt::print("{:c}", 'a' + ids.back() - 1);
    }
    fmt::print("\n");
  }
}
