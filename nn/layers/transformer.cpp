#include "nn/base/error.hpp"
#include "nn/graph/registry.hpp"
#include "nn/layers/activation.hpp"
#include "nn/layers/attention.hpp"
#include "nn/layers/dense.hpp"
#include "nn/layers/dropout.hpp"
#include "nn/layers/normalization.hpp"

namespace nn {
namespace {

class TransformerBlockLayer : public Layer {
 public:
  explicit TransformerBlockLayer(Index heads = 1, Index inner = 1,
                                 TransformerBlockOptions options = {})
      : heads_(heads), inner_(inner), options_(std::move(options)) {}

  void build(const Shapes& inputs) override {
    const Index width = sequence(only(inputs))[2];
    if (heads_ < 1 || width % heads_ != 0)
      throw Error("its {} heads cannot share a width of {}", heads_, width);
    attention_ = MultiHeadAttention(
                     heads_, width / heads_,
                     {.dropout = options_.dropout, .use_causal_mask = options_.use_causal_mask})
                     .named("attention");
    attention_norm_ = LayerNormalization({options_.layer_norm_epsilon}).named("attention_norm");
    widen_ = Dense(inner_, {.activation = options_.activation}).named("intermediate");
    narrow_ = Dense(width).named("output");
    output_norm_ = LayerNormalization({options_.layer_norm_epsilon}).named("output_norm");
  }

  Variable call(const Variables& inputs, Context& context) override {
    // The input goes round each part, so that gradients have a short way back.
    const auto residual = [&](const Variable& x, const Handle<>& norm, const auto& part) {
      const Variable change = part(options_.normalize_first ? norm(x, context) : x);
      const Variable total = x + dropout(change, options_.dropout, context);
      return options_.normalize_first ? total : norm(total, context);
    };
    const Variable attended = residual(inputs[0], attention_norm_,
                                       [&](const Variable& x) { return attention_(x, context); });
    return residual(attended, output_norm_,
                    [&](const Variable& x) { return narrow_(widen_(x, context), context); });
  }

  Index part_size(const Variables& inputs) const override { return attention_->part_size(inputs); }

  void fields(Fields& fields) override {
    fields("num_heads", heads_, {.min = 1, .max = largest_id, .required = true});
    fields("intermediate_dim", inner_, {.min = 1, .max = largest_id, .required = true});
    fields("dropout", options_.dropout, {.min = 0, .max = 0.99});
    fields("activation", options_.activation, {.choices = activation_names()});
    fields("layer_norm_epsilon", options_.layer_norm_epsilon, {.min = 0});
    fields("normalize_first", options_.normalize_first);
    fields("use_causal_mask", options_.use_causal_mask);
  }

 private:
  Index heads_;
  Index inner_;
  TransformerBlockOptions options_;
  Handle<> attention_, attention_norm_, widen_, narrow_, output_norm_;
};

const bool transformer_registered = register_layer<TransformerBlockLayer>(
    "TransformerBlock",
    {R"({"num_heads": 2, "intermediate_dim": 3, "activation": "gelu", "dropout": 0.2})"});

}  // namespace

Handle<> TransformerBlock(Index num_heads, Index intermediate_dim,
                          TransformerBlockOptions options) {
  return make<TransformerBlockLayer>(num_heads, intermediate_dim, std::move(options));
}

}  // namespace nn
