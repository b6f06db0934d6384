// Asking a trained model what comes next, or what goes with some words or items.
#pragma once

#include "models/query/lexicon.hpp"
#include "models/types/registry.hpp"
#include "nn/graph/graph.hpp"

namespace models {

struct Prediction {
  Id word;
  float probability;
};

/// Its ids are those of `vocabulary()`, which may have words without a vector.
class Predictor {
 public:
  /// From an output folder of train, or its model.safetensors.
  explicit Predictor(const nn::Path& path);
  explicit Predictor(const VectorFile& file);

  /// Whether the constructor would take this file.
  static bool can_use(const VectorFile& file);

  const Vocabulary& vocabulary() const { return vocabulary_; }
  const Lexicon& lexicon() const { return lexicon_; }
  bool predicts_next() const { return type_.predicts_next; }

  /// What the run said to keep in mind about this model; or nothing.
  const std::string& caveat() const { return caveat_; }

  /// Words, items or texts, as training would have read them. Those that the model lacks are added
  /// to `unknown`. A model of context leaves them out, but needs one that it knows. A model of the
  /// next word needs the unknown word to stand for them.
  std::vector<Id> read(const std::vector<std::string>& parts,
                       std::vector<std::string>& unknown) const;

  /// Allows only these rows of the lexicon as answers.
  void answer_among(std::span<const Index> rows);

  /// For each query, its `count` likeliest words. A model of context leaves the query's own out.
  std::vector<std::vector<Prediction>> likeliest(std::span<const std::vector<Id>> queries,
                                                 Index count) const;

  /// Draws `count` words to follow these, each in the light of those before. The unknown word is
  /// never drawn.
  std::vector<Id> generate(std::vector<Id> words, Index count, nn::Random random,
                           float temperature) const;

 private:
  /// A row for each query, with the logarithm of each word's probability.
  nn::Tensor log_probabilities(std::span<const std::vector<Id>> queries) const;
  std::vector<Prediction> best(std::span<const float> logarithms, const std::vector<Id>& query,
                               Index count) const;

  const ModelType& type_;
  nn::Graph network_;
  Vocabulary vocabulary_;
  Lexicon lexicon_;
  Analyzer analyzer_;
  std::string caveat_;
  std::vector<Id> answers_;
};

}  // namespace models
