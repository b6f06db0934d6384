// GloVe (Pennington, Socher and Manning, 2014): counts how often words stand near each other, and
// fits word · context + two biases to the logarithm of each count, by weighted least squares.
#include <absl/container/flat_hash_map.h>

#include <algorithm>

#include "models/model_type.hpp"

namespace models::glove {
namespace {

using Pair = std::pair<Id, Id>;
using Count = std::pair<Pair, float>;

void settings(Settings& settings) {
  settings.take(&ModelConfig::dimensions, 100);
  settings.take(&ModelConfig::window, 10);
  settings.take(&ModelConfig::vectors, VectorSource::sum);
  settings.take_subwords();
  const OptimizerKind optimizer =
      settings.given.training.optimizer.value_or(OptimizerKind::lazy_adam);
  settings.take_optimizer(optimizer, 4096, is_adam(optimizer) ? 0.01 : 1);
  settings.take(&TrainingConfig::final_learning_rate, 0);  // A level rate leaves too much noise.
}

Network network(const Task& task) {
  const auto word = nn::Input(task.words());
  const auto context = nn::Input(task.words());
  const auto rows = [](const char* name, Index width, const nn::Symbol& one_hot) {
    return nn::Embedding(width).named(name)(one_hot);
  };
  const auto word_row = rows("hidden", *task.config.model.dimensions, as_bags(task, word));
  const auto context_row = rows("output", *task.config.model.dimensions, context);
  const auto word_bias = rows("word_bias", 1, word);
  const auto context_bias = rows("context_bias", 1, context);

  const auto table = [](const nn::Symbol& row) { return Table{row->layer->weights()[0].variable}; };
  return {
      .inputs = {word, context},
      .output = nn::Add()({nn::Dot()({word_row, context_row}), word_bias, context_bias}),
      .loss = {nn::MeanSquaredError(),
               "That is the weight times the squared difference. A rarer pair has a lower weight."},
      .input_table = table(word_row),
      .output_table = table(context_row),
      .other_tables = {table(word_bias), table(context_bias)},
      .output_note =
          "The output is the dot product of the two rows, plus the two words' biases. Its target "
          "is the logarithm of how often the pair was counted, so a count of 1 gives 0, and a "
          "smaller one less."};
}

// Each pair once, with the lower id first. Words at a distance d count as 1 / d.
std::vector<Count> count_pairs(const Task& task, Range range) {
  constexpr Index length = 1 << 16;
  const WindowGenerator generator(task.corpus, task.config);
  absl::flat_hash_map<Pair, double> counts;
  const double most_pairs = task.spare_memory / 60;  // The bytes of each, while the map grows.
  for (Index piece = 0; piece * length < range.size(); ++piece) {
    task.poll();
    const auto [tokens, windows] = generator.windows(range.piece(piece, length), 0);
    for (const auto [first, centre, last] : windows) {
      for (int i = first; i < centre; ++i)
        counts[std::minmax(tokens[i], tokens[centre])] += 1.0 / (centre - i);
      if (static_cast<double>(counts.size()) <= most_pairs) continue;
      throw nn::Error(
          "GloVe finds over {} different pairs, which is all that fit in memory: narrow "
          "model.window, or set vocabulary.max_size to {}",
          nn::with_commas(std::ssize(counts)), static_cast<Index>(std::sqrt(1.6 * most_pairs)));
    }
  }
  // The map's order changes from run to run. This one is as mixed, and follows the seed.
  std::vector<Count> mixed(counts.begin(), counts.end());
  std::ranges::sort(mixed, {},
                    [random = nn::Random(task.config.training.seed)](const Count& count) {
                      return random.at(std::uint64_t(count.first.first) << 32 | count.first.second);
                    });
  return mixed;
}

nn::Dataset examples(const Task& task, Range range) {
  constexpr Index length = 1 << 17;
  const auto counts = std::make_shared<const std::vector<Count>>(count_pairs(task, range));
  return {nn::divide_up(std::ssize(*counts), length), [=](Index part, Index /*epoch*/) {
            std::vector<Id> words;
            std::vector<Id> contexts;
            std::vector<float> together;
            const auto [first, last] = Range{0, std::ssize(*counts)}.piece(part, length);
            for (const auto& [pair, count] : std::span(*counts).subspan(first, last - first)) {
              words.insert(words.end(), {pair.first, pair.second});
              contexts.insert(contexts.end(), {pair.second, pair.first});
              together.insert(together.end(), 2, count);
            }
            const nn::Tensor x({std::ssize(together)}, together);
            return nn::Batch{
                {nn::one_hot(words, task.words()), nn::one_hot(contexts, task.words())},
                nn::log(x).value(),
                nn::pow(nn::minimum(x / 100, 1), 0.75F).value()};
          }};
}

const bool registered = register_model_type(
    "glove",
    {.settings = settings,
     .network = network,
     .examples = examples,
     .title = "GloVe",
     .task = "GloVe counts how often two words share a window, as 1/d at a distance of d. The two "
             "words are the input, and the logarithm of their count is the target."});

}  // namespace
}  // namespace models::glove
