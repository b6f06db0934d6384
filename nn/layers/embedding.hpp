// A learned vector for each id.
#pragma once

#include "nn/graph/symbol.hpp"

namespace nn {

struct EmbeddingOptions {
  std::string embeddings_initializer = "random_uniform";
  Tensor weights{};  ///< Pretrained rows to start from.
  bool trainable = true;
};

/// Looks up a row of `output_dim` values for each id below `input_dim`. An id of -1 is padding,
/// which gives zeros and is masked.
Handle<> Embedding(Index input_dim, Index output_dim, const EmbeddingOptions& options = {});

/// The same for one-hot input, whose width gives the number of rows. Ids are an error.
Handle<> Embedding(Index output_dim, const EmbeddingOptions& options = {});

/// Adds a learned vector for each position to the steps of (batch, steps, width). It takes up to
/// `sequence_length` steps; by default, as many as its input has.
Handle<> PositionEmbedding(std::optional<Index> sequence_length = {});

/// A Dense layer whose kernel is the embedding's own table, turned over: a score for each id.
Handle<> TiedDense(const Handle<>& embedding, const std::string& activation = "linear");

}  // namespace nn
