#include "nn/layers/embedding.hpp"

#include "nn/base/error.hpp"
#include "nn/graph/registry.hpp"
#include "nn/layers/activation.hpp"

namespace nn {
namespace {

bool are_ids(const Tensor& x) {
  if (x.entries()) return false;
  return std::ranges::all_of(x.values(), [](float value) { return value == std::floor(value); }) &&
         std::ranges::any_of(x.values(), [](float value) { return value < 0 || value > 1; });
}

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
    if (!rows_ && are_ids(only(inputs).value()))
      throw Error(
          "with one size it takes one-hots, and these are ids: write Embedding(input_dim, "
          "output_dim)");
    if (!rows_) return matmul(only(inputs), table_);
    if (only(inputs).value().entries())
      throw Error("with an input_dim it takes ids, and these are one-hots: leave input_dim out");
    return gather(table_, inputs[0]);
  }

  Tensor compute_mask(const Variables& inputs, const Variable& output) const override {
    if (output.value().rank() < 3) return {};
    if (rows_) return not_equal(inputs[0], -1);
    return padding_mask(inputs[0]).reshaped({output.shape().begin(), output.shape().end() - 1});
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

class PositionEmbeddingLayer : public Layer {
 public:
  explicit PositionEmbeddingLayer(std::optional<Index> length = {}) : length_(length) {}

  void build(const Shapes& inputs) override {
    const Shape& shape = sequence(only(inputs));
    if (!length_ && shape[1] == any_length)
      throw Error("for steps of any length it needs a sequence_length");
    positions_ = Embedding(length_.value_or(shape[1]), shape[2],
                           {.embeddings_initializer = "glorot_uniform"});
  }

  Variable call(const Variables& inputs, Context& context) override {
    const Shape& shape = inputs[0].shape();
    // An empty batch stands for every length, so its own must not be held against it.
    std::vector<Id> steps(shape[1]);
    if (shape[0] > 0) std::iota(steps.begin(), steps.end(), 0);
    if (length_ && steps.back() >= *length_) throw Error("its sequence_length is {}", *length_);
    return inputs[0] + positions_(Variable(ids(steps)), context);
  }

  void fields(Fields& fields) override {
    fields("sequence_length", length_, {.min = 1, .max = largest_id});
  }

 private:
  std::optional<Index> length_;
  Handle<> positions_;
};

class TiedDenseLayer : public Layer {
 public:
  TiedDenseLayer() = default;
  TiedDenseLayer(Handle<> embedding, std::string activation)
      : activation_(std::move(activation)), embedding_(std::move(embedding)) {}

  // A loaded one is told its units, and is then tied by its model.
  void build(const Shapes& inputs) override {
    if (embedding_ && (*embedding_)->weights().empty())
      throw Error("its Embedding must come before it");
    const Variable shared = embedding_ ? (*embedding_)->weights()[0].variable : Variable();
    if (shared) units_ = shared.shape()[0];
    table_ = add_weight("embeddings", {units_, only(inputs).back()});
    if (shared) table_.tie_to(shared);
    bias_ = add_weight("bias", {units_}, "zeros");
  }

  Variable call(const Variables& inputs, Context& /*context*/) override {
    return activate(activation_, matmul(only(inputs), transpose(table_), bias_));
  }

  void fields(Fields& fields) override {
    fields("units", units_, {.min = 1, .max = largest_id, .required = true});
    fields("activation", activation_, {.choices = activation_names()});
  }

 private:
  Index units_ = 1;
  std::string activation_ = "linear";
  std::optional<Handle<>> embedding_;
  Variable table_;
  Variable bias_;
};

const bool embedding_registered =
    register_layer<EmbeddingLayer>("Embedding", {R"({"output_dim": 2})"}) &&
    register_layer<PositionEmbeddingLayer>("PositionEmbedding") &&
    register_layer<TiedDenseLayer>("TiedDense", {R"({"units": 5})"});

}  // namespace

Handle<> Embedding(Index input_dim, Index output_dim, const EmbeddingOptions& options) {
  return make<EmbeddingLayer>(input_dim, output_dim, options);
}

Handle<> Embedding(Index output_dim, const EmbeddingOptions& options) {
  return make<EmbeddingLayer>(std::nullopt, output_dim, options);
}

Handle<> PositionEmbedding(std::optional<Index> sequence_length) {
  return make<PositionEmbeddingLayer>(sequence_length);
}

Handle<> TiedDense(const Handle<>& embedding, const std::string& activation) {
  return make<TiedDenseLayer>(embedding, activation);
}

}  // namespace nn
