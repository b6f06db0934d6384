#include "nn/layers/embedding.hpp"

#include "nn/graph/registry.hpp"

namespace nn {
namespace {

class EmbeddingLayer : public Layer {
 public:
  EmbeddingLayer() = default;
  EmbeddingLayer(std::optional<Index> rows, Index width, EmbeddingOptions options)
      : rows_(rows), width_(width), options_(std::move(options)) {
    set_trainable(options_.trainable);
  }

  void build(const Shapes& inputs) override {
    table_ = add_weight("embeddings", {rows_.value_or(only(inputs).back()), width_},
                        options_.embeddings_initializer);
    if (options_.weights) set_weight("embeddings", std::move(options_.weights));
  }

  Variable call(const Variables& inputs, Context& /*context*/) override {
    return rows_ ? gather(table_, only(inputs)) : matmul(only(inputs), table_);
  }

  void fields(Fields& fields) override {
    fields("input_dim", rows_, {.min = 1, .max = largest_id});
    fields("output_dim", width_, {.min = 1, .max = largest_id, .required = true});
    fields("embeddings_initializer", options_.embeddings_initializer,
           {.choices = initializer_names()});
  }

 private:
  std::optional<Index> rows_;
  Index width_ = 1;
  EmbeddingOptions options_;
  Variable table_;
};

const bool registered = register_layer<EmbeddingLayer>("Embedding", {R"({"output_dim": 2})"});

}  // namespace

Handle<> Embedding(Index input_dim, Index output_dim, const EmbeddingOptions& options) {
  return make<EmbeddingLayer>(input_dim, output_dim, options);
}

Handle<> Embedding(Index output_dim, const EmbeddingOptions& options) {
  return make<EmbeddingLayer>(std::nullopt, output_dim, options);
}

}  // namespace nn
