// Choosing the settings that a config leaves unset.
#pragma once

#include "models/config/config.hpp"

namespace models {

/// Before rare words go.
struct CorpusSize {
  Index tokens = 1;
  Index distinct = tokens;
  Index texts = 0;  ///< If they have labels.
  Index labels = 2;
};

/// Builds the resolved config. A model type takes each setting that it uses, with its default; one
/// that the user gave and nobody took is then an error, so that nothing is silently ignored.
class Settings {
 public:
  explicit Settings(const Config& config);

  template <class Section, class T>
  T take(std::optional<T> Section::* key, std::type_identity_t<T> fallback) {
    return *(in(used, key) = in(given, key).value_or(fallback));
  }

  /// For a default that follows the corpus, which has not been read yet: `rule` is later given its
  /// size and the settings so far.
  template <class Section, class T, class Rule>
  void take_by_size(std::optional<T> Section::* key, Rule rule) {
    if (in(given, key)) {
      in(used, key) = in(given, key);
      return;
    }
    waiting_.push_back(
        [=](Config& config, CorpusSize size) { in(config, key) = rule(size, config); });
  }

  template <class T>
  T take(const Key<T>& key, std::type_identity_t<T> fallback) {
    return *(key.in(used.model) = key.of(given.model).value_or(fallback));
  }

  /// Takes the output and the hidden layers of a network that predicts a word.
  void take_word_predictor(Output output, int negatives = 5);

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

  /// The resolved config: `used`, with the defaults that waited for the corpus.
  Config for_corpus(CorpusSize size) const;

  Config given;
  Config used;

 private:
  template <class Section, class T>
  static std::optional<T>& in(Config& config, std::optional<T> Section::* key) {
    return std::get<Section&>(std::tie(config.vocabulary, config.model, config.training)).*key;
  }

  std::vector<std::function<void(Config&, CorpusSize)>> waiting_;
};

}  // namespace models
