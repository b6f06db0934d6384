// A model type in which each word predicts a later one: by default, the next.
#include <models/model_type.hpp>

namespace {

const models::Key<int> distance("distance",
                                {.help = "How far ahead the target is.", .min = 1, .max = 2});

void settings(models::Settings& settings) {
  settings.take_word_predictor(models::Output::softmax);
  settings.take(distance, 1);
}

models::Network network(const models::Task& task) {
  const auto word = nn::Input(task.words());
  return predict_word(task, word, hidden_layers(task, word));
}

nn::Dataset examples(const models::Task& task, models::Range range) {
  return window_dataset(task, range,
                        [task, ahead = task[distance]](const models::Windows& windows) {
                          std::vector<nn::Id> words, following;
                          for (const auto [first, centre, last] : windows.list) {
                            if (centre + ahead >= last) continue;
                            words.push_back(windows.tokens[centre]);
                            following.push_back(windows.tokens[centre + ahead]);
                          }
                          return word_examples(task, nn::one_hot(words, task.words()), following);
                        });
}

const bool registered =
    models::register_model_type("next_word", {.settings = settings,
                                              .network = network,
                                              .examples = examples,
                                              .task = "Each word predicts one that follows it."});

}  // namespace
