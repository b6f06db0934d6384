// Choosing the settings that a config leaves unset.
#pragma once

#include "models/config.hpp"

namespace models {

/// Builds the resolved config. A model type takes each setting that it uses, with its default; one
/// that the user gave and nobody took is then an error, so that nothing is silently ignored.
class Settings {
 public:
  Settings(const Config& config, Index corpus_tokens);

  template <class T>
  T take(std::optional<T> ModelConfig::* key, std::type_identity_t<T> fallback) {
    return *(used.model.*key = (given.model.*key).value_or(fallback));
  }

  template <class T>
  T take(std::optional<T> TrainingConfig::* key, std::type_identity_t<T> fallback) {
    return *(used.training.*key = (given.training.*key).value_or(fallback));
  }

  /// Takes the output, the hidden layers and the optimizer of a network that predicts a word.
  /// Skip-gram and CBOW take no optimizer unless the config needs the layer graph.
  void take_word_predictor(Output output);

  /// Takes the window and the subsampling.
  void take_windows(Index window = 5);

  /// Takes an optimizer and its settings, which puts the model on the layer graph.
  void take_optimizer(OptimizerKind kind, Index batch_size, std::optional<double> rate = {});

  /// Takes the settings that every model has, and checks the result.
  void finish();

  /// The keys that the user gave and nobody took.
  std::vector<std::string> unused() const;

  const Config& given;
  const Index tokens;  ///< In the corpus, before rare words go.
  Config used;
};

/// Whether a resolved config runs on the fused trainer rather than the layer graph.
inline bool is_fused(const Config& config) { return !config.training.optimizer; }

/// Whether a resolved config gives the same bytes on every run.
bool is_reproducible(const Config& config);

}  // namespace models
