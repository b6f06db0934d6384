// Continuous bag of words: the words around a gap predict the word in it.
//
//     mean of the context's one-hots -> Dense (dimensions) -> Dense (words) -> softmax
#include "models/model_type.hpp"

namespace models::cbow {
namespace {

void settings(Settings& settings) {
  settings.take_word_predictor(Output::negative_sampling);
  settings.take_windows();
}

// Room for the widest context. A narrower one is padded with rows of zeros.
Index slots(const Task& task) { return 2 * WindowGenerator(task.corpus, task.config).radius(); }

Network network(const Task& task) {
  const auto context = nn::Input({slots(task), task.words()});
  if (!task.config.model.layers) {
    Network network =
        predict_word(task, context, hidden_layers(task, nn::RaggedAverage()(context)));
    network.ignores_order = true;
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

const bool registered = register_model_type(
    "cbow",
    {.settings = settings,
     .network = network,
     .examples = examples,
     .title = "CBOW",
     .task = "CBOW takes the whole context as its input, and the centre as the target to predict."},
    FusedRecipe{.averages_context = true});

}  // namespace
}  // namespace models::cbow
