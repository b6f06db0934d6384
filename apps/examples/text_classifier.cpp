// Tells cooking from weather with pretrained word vectors: frozen at first, and then tuned. The
// test sentences use other words than the training ones, so only the vectors can tell their topic.
#include <models/models.hpp>
#include <nn/nn.hpp>

namespace {

using Labelled = std::vector<std::pair<nn::Id, std::string>>;
enum Topic : nn::Id { cooking, weather, topics };
constexpr nn::Index longest = 8;

const Labelled train{{cooking, "Stir the soup"},       {weather, "The rain is cold"},
                     {cooking, "Bake the bread"},      {weather, "The wind blows"},
                     {cooking, "Add salt and butter"}, {weather, "Clouds and fog"},
                     {cooking, "The onions fry"},      {weather, "A storm tonight"}};
const Labelled test{{cooking, "Chop the garlic"}, {weather, "The snow falls"},
                    {cooking, "Rice and pepper"}, {weather, "Thunder and hail"},
                    {cooking, "A sauce"},         {weather, "A frost"}};

nn::Batch encode(const Labelled& sentences, const models::WordVectors& vectors) {
  const models::Tokenizer tokenizer({});
  std::vector<std::vector<nn::Id>> rows;
  std::vector<nn::Id> labels;
  for (const auto& [label, text] : sentences) {
    labels.push_back(label);
    rows.emplace_back();
    for (const auto& token : tokenizer.tokens(text)) {
      if (const auto row = vectors.find(token)) rows.back().push_back(*row);
    }
  }
  return {nn::ragged_ids(rows, longest), nn::ids(labels)};
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) throw nn::Error("give one vectors file, or an output folder of train");
  const models::WordVectors vectors = models::load_vectors(argv[1]);
  const nn::Tensor table({vectors.size(), vectors.dimensions()}, vectors.values());
  const auto embedding = nn::Embedding(vectors.size(), vectors.dimensions(), {.weights = table});
  auto model = nn::Sequential(nn::Input(longest),
                              {embedding, nn::RaggedAverage(), nn::Dense(topics, "softmax")});

  for (const bool tuned : {false, true}) {
    embedding->set_trainable(tuned);
    model.compile(nn::Adam({.learning_rate = tuned ? 0.005 : 0.05, .lazy = true}),
                  nn::SparseCategoricalCrossEntropy(), {.metrics = {"accuracy"}});
    const auto history = model.fit(encode(train, vectors), {.epochs = 100});
    fmt::print("{0} loss: {1:.5f}\n{0} test accuracy: {2:.2f}\n", tuned ? "tuned" : "frozen",
               history["loss"].back(), model.evaluate(encode(test, vectors))["accuracy"]);
  }
} catch (const nn::Error& error) {
  fmt::print(stderr, "text_classifier: {}\n", error.what());
  return 1;
}
