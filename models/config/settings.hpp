// Choosing the settings that a config leaves unset.
#pragma once

#include "models/config/config.hpp"

namespace models {

/// Before rare words go.
struct CorpusSize {
  Index tokens = 1;
  Index distinct = tokens;
};

/// Builds the resolved config. A model type takes each setting that it uses, with its default; one
/// that the user gave and nobody took is then an error, so that nothing is silently ignored.
class Settings {
 public:
  Settings(const Config& config, CorpusSize corpus_size);

  template <class T>
  T take(std::optional<T> ModelConfig::* key, std::type_identity_t<T> fallback) {
    return *(used.model.*key = (given.model.*key).value_or(fallback));
  }

  template <class T>
  T take(std::optional<T> TrainingConfig::* key, std::type_identity_t<T> fallback) {
    return *(used.training.*key = (given.training.*key).value_or(fallback));
  }

  template <class T>
  T take(const Key<T>& key, std::type_identity_t<T> fallback) {
    return *(key.in(used.model) = key.of(given.model).value_or(fallback));
  }

  /// Takes the output and the hidden layers of a network that predicts a word.
  void take_word_predictor(Output output, int negatives = 5, double noise_exponent = 0.75);

  /// Whether the output that was taken is negative sampling or hierarchical softmax.
  bool is_sampled() const { return used.model.output.value_or(Output::softmax) != Output::softmax; }

  bool has_items() const { return used.corpus.tokenizer.has_items(); }

  /// Takes the window and the subsampling.
  void take_windows(Index window = 5);

  /// Takes the settings of subwords, if those are asked for.
  void take_subwords();

  /// Makes a word's vector the sum of its input and output rows by default, where both are plain
  /// tables.
  void prefer_summed_vectors();

  /// Takes an optimizer and its settings. A type that does not gets the engine's choice.
  void take_optimizer(OptimizerKind kind, Index batch_size, std::optional<double> rate = {});

  /// Takes the settings that every model has, and checks the result.
  void finish();

  /// The keys that the user gave and nobody took.
  std::vector<std::string> unused() const;

  Config given;
  const CorpusSize corpus;
  Config used;
};

}  // namespace models
