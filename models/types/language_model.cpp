// Language model: the words so far predict the next one. The default network is that of Bengio and
// others (2003), without its direct connections.
//
//     one-hots -> Embedding (dimensions) -> Flatten -> Dense (hidden_units, tanh) -> Dropout
//              -> Dense (words) -> softmax
#include <bit>

#include "models/model_type.hpp"
#include "models/types/perplexity.hpp"

namespace models::language_model {
namespace {

const Key<Index> context("context", {.help = "How many earlier words a language_model sees.",
                                     .min = 1,
                                     .max = widest_window});
const Key<Index> hidden_units("hidden_units",
                              {.help = "The width of the hidden layer of a language_model.",
                               .min = 1,
                               .max = nn::largest_id});

// A large batch is quicker, as long as an epoch still has many steps.
Index batch_size(CorpusSize size) {
  return std::clamp<Index>(std::bit_floor<std::uint64_t>(size.tokens / 1000), 32, 512);
}

void settings(Settings& settings) {
  if (settings.take(&ModelConfig::output, Output::softmax) != Output::softmax)
    throw nn::Error("a language_model gives probabilities, so model.output must be \"softmax\"");
  // Only through the unknown word can it learn to expect new ones. A toy corpus keeps its words.
  settings.take_by_size(&VocabularyOptions::min_count, [](CorpusSize size, const Config&) {
    return size.tokens < 1000 ? 1 : size.tokens < 1'000'000 ? 3 : 5;
  });
  settings.take_word_predictor(Output::softmax);
  settings.take_subwords();
  settings.take(context, 4);
  if (!settings.given.model.layers) {
    settings.take(hidden_units, 128);
    settings.take(&ModelConfig::activation, "tanh");
    settings.take(&ModelConfig::dropout, 0.3F);
  }
  settings.take(&TrainingConfig::validation_split, 0.1);
  const auto optimizer = settings.take(&TrainingConfig::optimizer, OptimizerKind::adam);
  settings.take_optimizer(optimizer, batch_size({}), is_adam(optimizer) ? 0.003 : 0.5);
  settings.take_by_size(&TrainingConfig::batch_size,
                        [](CorpusSize size, const Config&) { return batch_size(size); });
  // After a few epochs it starts to learn the text by heart; only a tiny corpus needs more steps.
  settings.take_by_size(&TrainingConfig::epochs, [](CorpusSize size, const Config&) {
    return std::clamp<Index>(300 * batch_size(size) / size.tokens, 4, 50);
  });
  settings.take(&TrainingConfig::final_learning_rate, 0);
}

Network network(const Task& task) {
  const nn::Symbol words = nn::Input({task[context], task.words()});
  if (task.config.model.layers) {
    const nn::Symbol top = hidden_layers(task, words);
    return predict_word(task, words, top->shape.size() == 3 ? nn::LastStep()(top) : top);
  }
  const nn::Symbol vectors = nn::Embedding(*task.config.model.dimensions)(as_bags(task, words));
  return predict_word(task, words, hidden_layers(task, nn::Flatten()(vectors), task[hidden_units]));
}

// Padding goes first, so that the last word always has the same place.
void add_context(std::vector<Id>& contexts, std::span<const Id> earlier, Index length) {
  const Index known = std::min(length, std::ssize(earlier));
  contexts.insert(contexts.end(), length - known, -1);
  contexts.insert(contexts.end(), earlier.end() - known, earlier.end());
}

nn::Tensor one_hots(const std::vector<Id>& contexts, Index length, Index size) {
  return nn::one_hot(contexts, size).reshaped({std::ssize(contexts) / length, length, size});
}

nn::Dataset examples(const Task& task, Range range) {
  const Index length = task[context];
  return window_dataset(task, range, {.radius = length}, [task, length](const Windows& windows) {
    std::vector<Id> contexts;
    std::vector<Id> targets;
    for (const auto [first, centre, last] : windows.list) {
      add_context(contexts, std::span(windows.tokens).subspan(first, centre - first), length);
      targets.push_back(windows.tokens[centre]);
    }
    return word_examples(task, one_hots(contexts, length, task.words()), targets);
  });
}

std::vector<Measure> measures(const Task& task, Range held_out, const nn::History& history) {
  return perplexities(task, task[context], held_out, history);
}

nn::Tensors prompt(std::span<const Id> words, const nn::Shape& input) {
  std::vector<Id> ids;
  add_context(ids, words, input[1]);
  return one_hots(ids, input[1], input[2]);
}

const bool registered = register_model_type(
    "language_model", {.settings = settings,
                       .network = network,
                       .examples = examples,
                       .title = "Language model",
                       .task = "A language model takes the words so far, and predicts the next.",
                       .measures = measures,
                       .prompt = prompt,
                       .pools_rare = true});

}  // namespace
}  // namespace models::language_model
