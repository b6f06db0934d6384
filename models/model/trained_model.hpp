// What training returns, files store, importers make and every query asks.
#pragma once

#include "models/corpus/pipeline.hpp"
#include "models/model/word_vectors.hpp"
#include "models/types/registry.hpp"
#include "nn/graph/graph.hpp"

namespace models {

/// The rows of character n-grams, from which a word that was never seen gets a vector.
struct NgramVectors {
  Ngrams ngrams;
  nn::Tensor rows;

  /// The mean of the rows of a word's n-grams; or nothing, if none of them is known.
  std::optional<std::vector<float>> build(std::string_view word) const;
};

/// A whole network, and how it was trained. Another program may have added its type or its layers,
/// so they stay text until they are needed.
struct TrainedNetwork {
  nn::GraphState graph;
  Vocabulary vocabulary;      ///< The words that its ids stand for. Some may have no vector.
  std::string config;         ///< JSON, resolved.
  std::string summary;        ///< JSON, as in run.json.
  std::string corpus;         ///< Its sizes and fingerprint.
  std::string caveat{};       ///< What the run said to keep in mind.
  Index uncounted_words = 0;  ///< How many of the first words came from vectors without counts.
  bool is_trained = true;     ///< Else it has only its vocabulary and its random start.
  Vocabulary labels{};        ///< Of a classifier, with their counts, the commonest first.
  Terms terms{};

  std::string type_name() const;

  /// Null if this program does not have it.
  const ModelType* type() const;

  VectorSource vector_source() const;
  std::optional<Output> output() const;

  /// How its corpus was stored.
  CorpusOptions source() const;
};

/// What a fastText model has besides its vectors and its n-grams.
struct FastTextTables {
  std::string settings;  ///< JSON, under fastText's names.
  nn::Tensor own_rows;   ///< Of the words, in the input table.
  nn::Tensor output;

  /// The settings of ours that make the same network.
  SettingList network_settings() const;
};

/// What a reader has to say about a file.
struct Origin {
  std::string format{};
  Index repeated_words = 0;  ///< Rows left out: their word came earlier.
  Index skipped_rows = 0;    ///< Their word was empty, or ended in a line feed.
};

/// Vectors, and whatever else their model has. Copies share their tables.
struct TrainedModel {
  TrainedModel(WordVectors word_vectors) : vectors(std::move(word_vectors)) {}

  WordVectors vectors;
  std::optional<Pipeline> pipeline;  ///< Other people's vectors come without one.
  std::optional<NgramVectors> ngrams;
  std::optional<TrainedNetwork> network;
  std::optional<FastTextTables> fasttext;
  std::string python_notes;  ///< What only the Python package reads, as JSON.
  Origin origin;

  bool has_items() const { return pipeline && pipeline->tokenizer.has_items(); }
  bool has_labels() const { return network && network->labels.size() > 0; }
  bool can_predict() const {
    return network && network->type() != nullptr && network->type()->prompt;
  }

  /// The rows of the network's input table that stand for each token.
  Bags bags() const;

  /// Some of its vectors, with what it takes to look words up, and without the network.
  TrainedModel with_only(WordVectors chosen) const;

  /// The model after someone has changed, added, removed or renamed vectors. The network follows:
  /// it predicts from the new values, and training goes on from them.
  TrainedModel edited(WordVectors now) const;

  /// The network's output table, with a row for each of its words or nodes; and the model with
  /// another, and the same vectors.
  nn::Tensor output_rows() const;
  TrainedModel with_output_rows(const nn::Tensor& rows) const;
};

/// The model whose input table has a row for each word and then fastText's buckets.
TrainedModel from_hashed_table(const Vocabulary& words, const nn::Tensor& table,
                               NgramLengths lengths);

}  // namespace models
