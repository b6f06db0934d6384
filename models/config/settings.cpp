#include "models/config/settings.hpp"

#include "nn/cpu/parallel.hpp"

namespace models {
namespace {

using Model = ModelConfig;
using Training = TrainingConfig;

// The rules by which defaults follow the size of the corpus. docs/word2vec.md explains them.
Index default_min_count(CorpusSize size, const Config& config) {
  if (config.vocabulary.min_count) return *config.vocabulary.min_count;
  // word2vec learns a rare word's few contexts by heart, and it then crowds the lists of
  // neighbours. An item is worth a vector all the same, unless it would only copy its neighbours in
  // one session.
  if (config.corpus.tokenizer.has_items())
    return config.model.window && size.tokens >= 50'000 ? 2 : 1;
  const bool is_softmax = config.model.output.value_or(Output::softmax) == Output::softmax;
  return std::clamp<Index>(std::llround(std::cbrt(size.tokens) / (is_softmax ? 25 : 8)), 1, 5);
}

Index default_epochs(CorpusSize size, const Config& config) {
  return config.training.epochs.value_or(
      std::clamp<Index>(std::llround(1000 / std::pow(size.tokens, 0.25)), 3, 1000));
}

double default_subsample(CorpusSize size, const Config& /*config*/) {
  return nn::parse_double(fmt::format("{:.0e}", 0.2 / std::sqrt(size.tokens)));
}

}  // namespace

Settings::Settings(const Config& config)
    : given(config),
      used{.corpus = config.corpus.resolved(),
           .vocabulary = config.vocabulary,
           .model = {.type = config.model.type},
           .training = {.shuffle = config.training.shuffle,
                        .seed = config.training.seed,
                        .checkpoint_seconds = config.training.checkpoint_seconds,
                        .start_from = config.training.start_from},
           .evaluation = {config.evaluation.analogies, config.evaluation.pairs,
                          config.evaluation.sessions}} {}

void Settings::take_word_predictor(Output output, int negatives) {
  output = take(&Model::output, output);
  const bool full = output == Output::softmax;
  if (output == Output::negative_sampling) {
    // A recommendation must beat every other item, so each must often have been a negative sample.
    take_by_size(&Model::negatives, [=, items = has_items()](CorpusSize size, const Config&) {
      return !items ? negatives : size.tokens < 5'000'000 ? 61 : 29;
    });
    take(&Model::noise_exponent, has_items() ? 0.5 : 0.75);
  }
  take(&Training::validation_split, 0);
  used.model.layers = given.model.layers;
  if (!given.model.layers) take(&Model::dimensions, 100);
  const bool has_dense = full || !given.model.layers;
  if (has_dense) take(&Model::initializer, full ? "glorot_uniform" : "word2vec");
  if (!given.model.layers) {
    take(&Model::activation, "linear");
    take(&Model::dropout, 0);
  }
  if (has_dense && take(&Model::bias, full ? Bias::vector : Bias::none) != Bias::none)
    take(&Model::bias_initializer, "zeros");
}

void Settings::take_windows(Index window) {
  const bool are_baskets = has_items() && (!used.corpus.order_by || used.corpus.has_tied_times) &&
                           !given.model.window && !given.model.shrink_windows;
  if (!take(&Model::whole_line, are_baskets)) {
    take(&Model::window, has_items() ? 5 : window);
    take(&Model::shrink_windows, is_sampled());
  }
  // A best seller is no stop word: how often it sells is part of what is to be learned.
  take(&Training::subsample, 0);
  if (is_sampled() && !has_items()) take_by_size(&Training::subsample, default_subsample);
}

void Settings::take_subwords() {
  // Left unset, so that a checkpoint without the key has the same settings.
  if (!given.model.subwords || !take(&Model::subwords, false)) return;
  const int longest = take(&Model::max_ngram, std::max(given.model.min_ngram.value_or(6), 6));
  if (given.model.min_ngram > longest)
    throw nn::Error("model.min_ngram must not be above model.max_ngram, which is {}", longest);
  // Runs of three tell a word's ending, but blur its meaning. A large corpus can do without them.
  take_by_size(&Model::min_ngram, [=](CorpusSize size, const Config&) {
    return std::min(longest, size.tokens < 10'000'000 ? 3 : 4);
  });
  take(&Model::word_share, 0.5);
  used.model.buckets = given.model.buckets;
}

void Settings::prefer_summed_vectors() {
  // The sum draws together what occurs together, and the items of a basket are no substitutes.
  if (has_items() && !used.model.window) return;
  if (used.model.output == Output::negative_sampling && !used.model.layers &&
      !given.training.start_from)
    take(&Model::vectors, VectorSource::sum);
}

void Settings::take_optimizer(OptimizerKind kind, Index batch_size, std::optional<double> rate) {
  const bool sgd = take(&Training::optimizer, kind) == OptimizerKind::sgd;
  take(&Training::batch_size, batch_size);
  take(&Training::learning_rate, rate.value_or(sgd ? 0.01 : 0.001));
  if (given.training.final_learning_rate) take(&Training::final_learning_rate, 0);
  if (sgd) take(&Training::momentum, 0);
  take(&Training::clip_norm, 0);
  take(&Training::weight_decay, 0);
  take(&Training::deterministic, true);
}

void Settings::finish() {
  take_by_size(&VocabularyOptions::min_count, default_min_count);
  take_by_size(&Training::epochs, default_epochs);
  if (!used.model.vectors) take(&Model::vectors, VectorSource::input);
  if (!used.training.threads)
    take(&Training::threads, std::min(nn::available_cores(), most_threads));
  if (given.training.patience && !(used.training.validation_split > 0))
    throw nn::Error(
        "training.patience watches the held-out loss: set training.validation_split, such as 0.1");
  used.training.patience = given.training.patience;
  if (given.evaluation.analogies || given.evaluation.pairs)
    used.evaluation.restrict = given.evaluation.restrict;

  if (given.training.start_from && take(&Training::freeze, false)) {
    if (take(&Model::vectors, VectorSource::input) != VectorSource::input) {
      throw nn::Error(
          "training.freeze holds the input rows still, so model.vectors must be \"input\"");
    }
  }
  const bool reads_output =
      used.model.vectors == VectorSource::output || used.model.vectors == VectorSource::sum;
  if (reads_output && used.model.output == Output::hierarchical_softmax) {
    throw nn::Error(
        "hierarchical softmax has output rows for nodes, not words, so model.vectors must be "
        "\"input\"");
  }
}

Config Settings::for_corpus(CorpusSize size) const {
  Config config = used;
  for (const auto& rule : waiting_) rule(config, size);
  return config;
}

std::vector<std::string> Settings::unused() const {
  const auto taken = nn::names_in(used.flattened());
  auto keys = nn::names_in(given.flattened());
  std::erase_if(keys, [&](const std::string& key) { return std::ranges::count(taken, key) > 0; });
  return keys;
}

}  // namespace models
