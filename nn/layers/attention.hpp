// Attention, and the Transformer (Vaswani and others, 2017).
#pragma once

#include "nn/graph/symbol.hpp"

namespace nn {

struct MultiHeadAttentionOptions {
  std::optional<Index> value_dim{};  ///< By default, `key_dim`.
  float dropout = 0;                 ///< Of the attention's shares.
  bool use_bias = true;
  bool use_causal_mask = false;  ///< A step sees no later one.
};

/// Each step of the query takes a mixture of the value's steps, by how well their keys match it.
/// Its inputs are {query, value, key}; the key defaults to the value, and the value to the query.
/// Masked steps get no attention.
Handle<> MultiHeadAttention(Index num_heads, Index key_dim, MultiHeadAttentionOptions options = {});

struct TransformerBlockOptions {
  float dropout = 0;
  std::string activation = "relu";
  float layer_norm_epsilon = 1e-5F;
  bool normalize_first = false;  ///< Before each part, and not after its sum.
  bool use_causal_mask = false;
};

/// Self-attention, and then two Dense layers with `intermediate_dim` values between them. Each part
/// is added to its input, and normalised. The heads share the input's width.
Handle<> TransformerBlock(Index num_heads, Index intermediate_dim,
                          TransformerBlockOptions options = {});

}  // namespace nn
