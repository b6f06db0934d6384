#include "nn/layers/attention.hpp"

#include "nn/graph/registry.hpp"
#include "nn/layers/dropout.hpp"

namespace nn {
namespace {

// 1 where a step of the query may look at a step of the key, in a shape that broadcasts to
// (batch, heads, query steps, key steps); or no tensor if all may.
Tensor allowed_pairs(const Variable& query, const Variable& value, const Variable& key,
                     bool is_causal) {
  const Index rows = query.shape()[1];
  const Index columns = key.shape()[1];
  Tensor allowed;
  if (is_causal) {
    allowed = Tensor::zeros({rows, columns});
    for (Index r = 0; r < rows; ++r)
      std::fill_n(&allowed.edit()[r * columns], std::min(r + 1, columns), 1.0F);
  }
  for (const Variable& x : {value, key}) {
    if (x.has_padding())
      allowed =
          (x.mask().reshaped({key.shape()[0], 1, 1, columns}) * (allowed ? Variable(allowed) : 1))
              .value();
  }
  return allowed;
}

class MultiHeadAttentionLayer : public Layer {
 public:
  explicit MultiHeadAttentionLayer(Index heads = 1, Index key_dim = 1,
                                   MultiHeadAttentionOptions options = {})
      : heads_(heads), key_dim_(key_dim), options_(options) {}

  void build(const Shapes& inputs) override {
    if (inputs.size() > 3) expect_inputs(3, inputs.size());
    const Index width = sequence(inputs[0])[2];
    const Index value_dim = options_.value_dim.value_or(key_dim_);
    query_ = add_projection("query", {width}, {heads_, key_dim_});
    key_ = add_projection("key", {sequence(inputs.back())[2]}, {heads_, key_dim_});
    value_ = add_projection("value", {sequence(inputs[inputs.size() > 1 ? 1 : 0])[2]},
                            {heads_, value_dim});
    output_ = add_projection("attention_output", {heads_, value_dim}, {width});
  }

  Variable call(const Variables& inputs, Context& context) override {
    const Variable& query = inputs[0];
    const Variable& value = inputs[inputs.size() > 1 ? 1 : 0];
    const Variable& key = inputs.back();
    const auto heads = [&](const Projection& project, const Variable& x,
                           const std::vector<int>& axes) {
      return transpose(reshape(project(x.without_mask()), {x.shape()[0], x.shape()[1], heads_, -1}),
                       axes);
    };
    const float scale = 1 / std::sqrt(static_cast<float>(key_dim_));
    Variable scores =
        matmul(heads(query_, query, {0, 2, 1, 3}) * scale, heads(key_, key, {0, 2, 3, 1}));
    const Tensor allowed = allowed_pairs(query, value, key, options_.use_causal_mask);
    if (allowed) scores = scores + (allowed - 1) * 1e9F;
    Variable mixed = matmul(dropout(softmax(scores), options_.dropout, context),
                            heads(value_, value, {0, 2, 1, 3}));
    if (value.has_padding() || key.has_padding())
      mixed = mixed * max(allowed, -1, true);  // A step may have nothing to look at.
    const Variable output =
        output_(reshape(transpose(mixed, {0, 2, 1, 3}), {query.shape()[0], query.shape()[1], -1}));
    return (query.has_padding() ? output * padding_mask(query) : output).with_mask(query.mask());
  }

  Index part_size(const Variables& inputs) const override {
    return divide_up(256, inputs[0].shape()[1]);
  }

  void fields(Fields& fields) override {
    fields("num_heads", heads_, {.min = 1, .max = largest_id, .required = true});
    fields("key_dim", key_dim_, {.min = 1, .max = largest_id, .required = true});
    fields("value_dim", options_.value_dim, {.min = 1, .max = largest_id});
    fields("dropout", options_.dropout, {.min = 0, .max = 0.99});
    fields("use_bias", options_.use_bias);
    fields("use_causal_mask", options_.use_causal_mask);
  }

 private:
  // A Dense layer whose weights have an axis for the heads, as in Keras.
  struct Projection {
    Variable kernel;
    Variable bias;
    Variable operator()(const Variable& x) const {
      return matmul(x, reshape(kernel, {x.shape().back(), -1}), bias ? reshape(bias, {-1}) : bias);
    }
  };

  Projection add_projection(const std::string& part, Shape from, const Shape& to) {
    const Shape matrix{Tensor::zeros(from).size(), Tensor::zeros(to).size()};
    from.insert(from.end(), to.begin(), to.end());
    const auto start = [=](const Shape& shape, Random random) {
      return initializer("glorot_uniform")(matrix, random).reshaped(shape);
    };
    return {add_weight(part + "/kernel", from, start),
            options_.use_bias ? add_weight(part + "/bias", to, "zeros") : Variable()};
  }

  Index heads_;
  Index key_dim_;
  MultiHeadAttentionOptions options_;
  Projection query_, key_, value_, output_;
};

const bool attention_registered = register_layer<MultiHeadAttentionLayer>(
    "MultiHeadAttention",
    {R"({"num_heads": 2, "key_dim": 3, "use_causal_mask": true})", {{3, 4}, {2, 5}}});

}  // namespace

Handle<> MultiHeadAttention(Index num_heads, Index key_dim, MultiHeadAttentionOptions options) {
  return make<MultiHeadAttentionLayer>(num_heads, key_dim, options);
}

}  // namespace nn
