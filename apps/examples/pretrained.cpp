// Tells cooking from weather with pretrained word vectors: frozen at first, and then tuned. The
// test sentences use other words than the training ones, so only the vectors can tell their topic.
#include <models/models.hpp>
#include <nn/nn.hpp>

int main(int argc, char** argv) try {
  if (argc != 4) throw nn::Error("give vectors, a CSV file, and a name for the model's file");
  const models::WordVectors vectors = models::load_vectors(argv[1]);
  const models::Tokenizer tokenizer({});
  const auto encode = [&](const std::vector<std::string>& texts) {
    std::vector<std::vector<nn::Id>> rows(texts.size());
    for (std::size_t i = 0; i < texts.size(); ++i) {
      for (const auto& token : tokenizer.tokens(texts[i])) {
        if (const auto row = vectors.find(token)) rows[i].push_back(*row);
      }
    }
    return nn::ragged_ids(rows);
  };
  const nn::Tensor texts = encode(models::read_column(argv[2], "text"));
  std::vector<nn::Id> labels;
  for (const std::string& label : models::read_column(argv[2], "label"))
    labels.push_back(label == "weather" ? 1 : 0);
  const nn::Batch test{encode({"Chop the garlic", "The snow falls", "Rice and pepper",
                               "Thunder and hail", "A sauce", "A frost"}),
                       nn::ids({0, 1, 0, 1, 0, 1})};

  const nn::Tensor table({vectors.size(), vectors.dimensions()}, vectors.values());
  const auto embedding = nn::Embedding(vectors.size(), vectors.dimensions(), {.weights = table});
  auto model = nn::Sequential(nn::Input(nn::any_length),
                              {embedding, nn::RaggedAverage(), nn::Dense(2, "softmax")});

  for (const bool tuned : {false, true}) {
    embedding->set_trainable(tuned);
    model.compile(nn::Adam({.learning_rate = tuned ? 0.005 : 0.05, .lazy = true}),
                  nn::SparseCategoricalCrossEntropy(), {.metrics = {"accuracy"}});
    const auto history = model.fit(texts, nn::ids(labels), {.epochs = 100});
    fmt::print("{0} loss: {1:.5f}\n{0} test accuracy: {2:.2f}\n", tuned ? "tuned" : "frozen",
               history["loss"].back(), model.evaluate(test)["accuracy"]);
  }

  nn::Safetensors file;
  model.store(file);
  models::add_vocabulary(file, vectors.vocabulary());
  nn::OutputFile out(argv[3]);
  file.write(out);
  out.commit();
} catch (const nn::Error& error) {
  fmt::print(stderr, "pretrained: {}\n", error.what());
  return 1;
}
