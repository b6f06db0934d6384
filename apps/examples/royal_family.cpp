// Skip-gram: each word predicts its neighbours. The text is configs/corpora/royal_family.txt, by
// Eligijus Bujokas, without its stop words.
#include <nn/nn.hpp>
#include <sstream>

int main() {
  std::istringstream text(
      "future king prince . daughter princess . son prince . only man can king . only woman can "
      "queen . princess queen . queen king rule realm . prince strong man . princess beautiful "
      "woman . royal family king queen their children . prince only boy now . boy man .");
  std::map<std::string, nn::Id> ids;
  std::vector<nn::Id> tokens, centres, neighbours;
  for (std::string word; text >> word;)
    tokens.push_back(word == "." ? -1 : ids.emplace(word, ids.size()).first->second);
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    for (auto j = i + 1; j <= i + 2 && tokens[i] >= 0 && tokens[j] >= 0; ++j) {
      centres.insert(centres.end(), {tokens[i], tokens[j]});
      neighbours.insert(neighbours.end(), {tokens[j], tokens[i]});
    }
  }
  const nn::Index words = std::ssize(ids);

  const auto centre = nn::Input(words);
  const auto hidden = nn::Dense(2).named("hidden")(centre);
  nn::Model model(centre, nn::Dense(words, "softmax")(hidden));
  model.compile(nn::Adam(), nn::CategoricalCrossEntropy());
  const auto history = model.fit(nn::one_hot(centres, words), nn::one_hot(neighbours, words),
                                 {.epochs = 1000, .batch_size = 256});

  const nn::Tensor vectors = model.weight("hidden/kernel").value();
  for (const auto& [word, id] : ids)
    fmt::print("{:<10} {:6.2f} {:6.2f}\n", word, vectors.row(id)[0], vectors.row(id)[1]);
  fmt::print("loss: {:.4f}\n", history["loss"].back());
}
