// Skip-gram: a word predicts each of the words around it.
//
//     one-hot (words) -> Dense (dimensions) -> Dense (words) -> softmax
//
// A one-hot times the first kernel is one row of it, and that row is the word's vector.
#include "models/model_type.hpp"

namespace models::skip_gram {
namespace {

void settings(Settings& settings) {
  settings.take_word_predictor(Output::negative_sampling);
  settings.take_windows(8);
  settings.take_subwords();
  if (settings.has_items()) settings.prefer_summed_vectors();
}

Network network(const Task& task) {
  const auto word = nn::Input(task.words());
  Network network = predict_word(task, word, hidden_layers(task, word));
  if (!task.config.model.layers) network.self_score = 6;
  return network;
}

nn::Dataset examples(const Task& task, Range range) {
  return window_dataset(task, range, [task](const Windows& windows) {
    std::vector<Id> words;
    std::vector<Id> neighbours;
    for (const auto [first, centre, last] : windows.list) {
      for (int distance = 1; centre + distance < last || centre - distance >= first; ++distance) {
        for (const int other : {centre + distance, centre - distance}) {
          if (other < first || other >= last) continue;
          words.push_back(windows.tokens[centre]);
          neighbours.push_back(windows.tokens[other]);
        }
      }
    }
    return word_examples(task, nn::one_hot(words, task.words()), neighbours);
  });
}

nn::Tensors prompt(std::span<const Id> words, const nn::Shape& input) {
  return nn::one_hot({words.begin(), words.end()}, input[1]);
}

const bool registered =
    register_model_type("skip_gram",
                        {.settings = settings,
                         .network = network,
                         .examples = examples,
                         .title = "Skip-gram",
                         .task = "Skip-gram guesses a word's neighbours: the word is the input, "
                                 "and each word near it is a target to predict.",
                         .example_name = "pairs",
                         .prompt = prompt,
                         .predicts_next = false},
                        FusedRecipe{.averages_context = false});

}  // namespace
}  // namespace models::skip_gram
