// A model type in which each word predicts the one after it.
#include <models/model_type.hpp>

namespace {

void settings(models::Settings& settings) { settings.take_word_predictor(models::Output::softmax); }

models::Network network(const models::Task& task) {
  const auto word = nn::Input(task.words());
  return predict_word(task, word, hidden_layers(task, word));
}

nn::Dataset examples(const models::Task& task, models::Range range) {
  return window_dataset(task, range, [task](const models::Windows& windows) {
    std::vector<nn::Id> words, following;
    for (const auto [first, centre, last] : windows.list) {
      if (centre + 1 == last) continue;
      words.push_back(windows.tokens[centre]);
      following.push_back(windows.tokens[centre + 1]);
    }
    return word_examples(task, nn::one_hot(words, task.words()), following);
  });
}

const bool registered = models::register_model_type("next_word", {settings, network, examples});

}  // namespace
