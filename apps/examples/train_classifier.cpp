// From a CSV file with the columns "label" and "text" to a saved classifier. The file also gets the
// words and the labels, so that classify.cpp needs nothing else.
#include <models/models.hpp>
#include <nn/nn.hpp>

namespace {

// Gives each new string the next id.
struct Numbering {
  std::vector<std::string> names;
  std::map<std::string, nn::Id> ids;

  nn::Id operator()(const std::string& name) {
    const auto [entry, is_new] = ids.try_emplace(name, names.size());
    if (is_new) names.push_back(name);
    return entry->second;
  }
};

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3) throw nn::Error("give a CSV file, and a name for the model's file");
  const std::vector<std::string> labels = models::read_column(argv[1], "label");
  const std::vector<std::string> texts = models::read_column(argv[1], "text");
  const models::Tokenizer tokenizer({});
  Numbering words, classes;
  std::vector<std::vector<nn::Id>> rows;
  std::vector<nn::Id> targets;
  for (std::size_t i = 0; i < texts.size(); ++i) {
    if (labels[i].empty()) continue;
    targets.push_back(classes(labels[i]));
    rows.emplace_back();
    for (const auto& token : tokenizer.tokens(texts[i])) rows.back().push_back(words(token));
  }

  auto model =
      nn::Sequential(nn::Input(nn::any_length),
                     {nn::Embedding(std::ssize(words.names), 16), nn::GlobalAveragePooling1D(),
                      nn::Dense(std::ssize(classes.names), "softmax")});
  model.compile(nn::Adam(0.02), "sparse_categorical_crossentropy", {.metrics = {"accuracy"}});
  model.fit(nn::ragged_ids(rows), nn::ids(targets), {.epochs = 20, .verbose = 1});

  nn::Safetensors file;
  model.store(file);
  models::add_vocabulary(file, models::Vocabulary(words.names));
  for (const auto& [label, id] : classes.ids) file.metadata[fmt::format("label {}", id)] = label;
  nn::OutputFile out(argv[2]);
  file.write(out);
  out.commit();
} catch (const nn::Error& error) {
  fmt::print(stderr, "train_classifier: {}\n", error.what());
  return 1;
}
