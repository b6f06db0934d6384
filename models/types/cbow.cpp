// Continuous bag of words: the words around a gap predict the word in it.
//
//     mean of the context's one-hots -> Dense (dimensions) -> Dense (words) -> softmax
#include <algorithm>

#include "models/model_type.hpp"

namespace models::cbow {
namespace {

double decades_above(double tokens, CorpusSize size) {
  return std::log10(static_cast<double>(size.tokens) / tokens);
}

// A small corpus has little to say of its rare words. Drawn as noise more often, they are kept out
// of other words' neighbours. With subwords, or other people's vectors to start from, they are
// known well enough.
double default_noise_exponent(CorpusSize size, const Config& config) {
  if (config.model.subwords == true || config.training.start_from) return 0.5;
  const double rarity = static_cast<double>(size.distinct) / static_cast<double>(size.tokens);
  const double lowest = -std::min(20 * rarity, 0.6);
  const double exponent = std::clamp(0.7 * decades_above(2.2e6, size), lowest, 0.5);
  return static_cast<double>(std::lround(20 * exponent)) / 20;
}

// A small corpus needs all the contexts that it can get.
Index default_window(CorpusSize size, const Config& config) {
  if (config.training.start_from) return 10;
  return std::clamp<Index>(std::llround(16 - 6 * decades_above(1e6, size)), 10, 16);
}

// docs/word2vec.md gives the reasons for these defaults.
void settings(Settings& settings) {
  settings.take_word_predictor(Output::negative_sampling, 16);
  settings.take_windows(settings.is_sampled() ? 10 : 5);
  if (settings.used.model.noise_exponent && !settings.has_items()) {
    settings.take_by_size(&ModelConfig::noise_exponent, default_noise_exponent);
    if (settings.used.model.window) settings.take_by_size(&ModelConfig::window, default_window);
  }
  settings.take_subwords();
  settings.prefer_summed_vectors();
}

// Room for the widest context. A narrower one is padded with rows of zeros.
Index slots(const Task& task) { return 2 * WindowGenerator(task.corpus, task.config).radius(); }

Network network(const Task& task) {
  const auto context = nn::Input({slots(task), task.words()});
  if (!task.config.model.layers) {
    Network network =
        predict_word(task, context, hidden_layers(task, nn::RaggedAverage()(context)));
    network.ignores_order = true;
    network.self_score = 15;
    return network;
  }
  // The config's own layers see each word of the context, and may pool them their own way.
  auto hidden = hidden_layers(task, context);
  if (hidden->shape.size() > 2) hidden = nn::RaggedAverage()({hidden, context});
  return predict_word(task, context, hidden);
}

nn::Dataset examples(const Task& task, Range range) {
  return window_dataset(task, range, [task, width = slots(task)](const Windows& windows) {
    std::vector<Id> contexts;
    std::vector<Id> centres;
    for (const auto [first, centre, last] : windows.list) {
      for (int i = first; i < last; ++i)
        (i == centre ? centres : contexts).push_back(windows.tokens[i]);
      contexts.resize(centres.size() * width, -1);
    }
    const nn::Shape shape{std::ssize(centres), width, task.words()};
    return word_examples(task, nn::one_hot(contexts, task.words()).reshaped(shape), centres);
  });
}

// More words than one context holds are dealt out to several.
nn::Tensors prompt(std::span<const Id> words, const nn::Shape& input) {
  const Index contexts = nn::divide_up(std::ssize(words), input[1]);
  std::vector<Id> ids(contexts * input[1], -1);
  for (Index i = 0; i < std::ssize(words); ++i)
    ids[i % contexts * input[1] + i / contexts] = words[i];
  return nn::one_hot(ids, input[2]).reshaped({contexts, input[1], input[2]});
}

const bool registered = register_model_type(
    "cbow",
    {.settings = settings,
     .network = network,
     .examples = examples,
     .title = "CBOW",
     .task = "CBOW guesses the word in a gap: its input is the words around the "
             "gap, and the missing word is the target to predict.",
     .prompt = prompt,
     .predicts_next = false},
    FusedRecipe{.averages_context = true,
                .learning_rate = 0.05,
                .row_length = 18,
                .epochs = 15,
                .large_corpus = 2e6});

}  // namespace
}  // namespace models::cbow
