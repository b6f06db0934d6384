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
/// and gives zeros.
Handle<> Embedding(Index input_dim, Index output_dim, const EmbeddingOptions& options = {});

/// The same for one-hot input, whose width gives the number of rows.
Handle<> Embedding(Index output_dim, const EmbeddingOptions& options = {});

}  // namespace nn
