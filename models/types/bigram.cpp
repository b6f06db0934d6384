// Bigram: two words in a row predict a word.
//
//     two one-hots, joined -> Dense (dimensions) -> Dropout -> Dense (words) -> softmax
#include "models/model_type.hpp"

namespace models::bigram {
namespace {

enum class Target { next_word, second_word };

const Key<Target> target("target",
                         {.help = "What a bigram predicts: the word after its two input words; or, "
                                  "as in the tutorial, the second input word itself.",
                          .choices = {"next_word", "second_word"}});

void settings(Settings& settings) {
  settings.take_word_predictor(Output::softmax);
  settings.take(target, Target::next_word);
  settings.take(&ModelConfig::vectors, VectorSource::running_average);
}

Network network(const Task& task) {
  const nn::Symbols pair{nn::Input(task.words()), nn::Input(task.words())};
  Network network = predict_word(task, pair, hidden_layers(task, nn::Concatenate()(pair)));
  if (task[target] == Target::second_word)
    network.caveat = "the target is the second input word, so accuracy measures copying";
  return network;
}

nn::Dataset examples(const Task& task, Range range) {
  // How far before the target the first word stands.
  const int lead = task[target] == Target::next_word ? 2 : 1;
  return window_dataset(task, range, [task, lead](const Windows& windows) {
    std::vector<Id> firsts;
    std::vector<Id> seconds;
    std::vector<Id> targets;
    for (const Window& window : windows.list) {
      if (window.centre - lead < window.first) continue;
      firsts.push_back(windows.tokens[window.centre - lead]);
      seconds.push_back(windows.tokens[window.centre - lead + 1]);
      targets.push_back(windows.tokens[window.centre]);
    }
    return word_examples(
        task, {nn::one_hot(firsts, task.words()), nn::one_hot(seconds, task.words())}, targets);
  });
}

nn::Tensors prompt(std::span<const Id> words, const nn::Shape& input) {
  return {nn::one_hot({words.end()[-2]}, input[1]), nn::one_hot({words.back()}, input[1])};
}

const bool registered =
    register_model_type("bigram", {.settings = settings,
                                   .network = network,
                                   .examples = examples,
                                   .title = "Bigram",
                                   .task = "The bigram model takes two words in a row as its "
                                           "input, and has one word as the target to predict.",
                                   .prompt = prompt,
                                   .shortest_prompt = 2});

}  // namespace
}  // namespace models::bigram
