#include "tests/laws/graphs.hpp"

#include "nn/io/files.hpp"

namespace laws::graphs {
namespace {

using namespace nn;

constexpr Index symbols = 7;
constexpr Index width = 4;
constexpr Index steps = 6;

// Every sequence has `width` values a step, and so has every vector, so that any two fit.
class Builder {
 public:
  Builder(Index seed, Kind kind) : random_(seed), kind_(kind) {}

  Model build() {
    const Symbols inputs{Input(any_length), Input(any_length), Input({any_length, 2}), Input(3)};
    const auto embedding = Embedding(symbols, width);
    sequences_ = {embedding(inputs[0]),
                  (sometimes() ? embedding : Embedding(symbols, width))(inputs[1]),
                  Dense(width)(Masking()(inputs[2]))};
    vectors_ = {Dense(width)(inputs[3])};
    for (Index i = 1 + below(4); i > 0; --i) sequences_.push_back(sequence_step());
    vectors_.push_back(pooled(sequences_.back()));
    vectors_.push_back(pooled(any_of(sequences_)));
    Symbol last = vectors_[1];
    for (Index i = below(3); i > 0; --i) last = vector_step(last);
    const Symbol all = Concatenate()({last, vectors_[2], vectors_[0]});
    return {inputs, Dense(3, "softmax")(all)};
  }

 private:
  Index below(Index count) { return random_.below(count); }
  bool sometimes() { return below(2) == 0; }
  Symbol any_of(const Symbols& made) { return made[below(std::ssize(made))]; }
  const char* activation() {
    return std::array{"linear", "tanh", "sigmoid", "gelu", "softplus"}[below(5)];
  }

  Handle<> recurrent(Index units, bool gives_steps, bool backwards = false) {
    RecurrentOptions options{
        .use_bias = sometimes(), .return_sequences = gives_steps, .go_backwards = backwards};
    if (kind_ == Kind::any && sometimes()) options.dropout = options.recurrent_dropout = 0.2F;
    if (sometimes()) return LSTM(units, options);
    options.reset_after = sometimes();
    return GRU(units, options);
  }

  Handle<> bidirectional(bool gives_steps) {
    const std::string mode = std::array{"concat", "sum", "mul", "ave"}[below(4)];
    return Bidirectional(recurrent(mode == "concat" ? width / 2 : width, gives_steps), mode);
  }

  Handle<> convolution(const char* padding, Index strides) {
    const Index size = 1 + below(3);
    const Index dilation = strides == 1 ? 1 + below(2) : 1;
    return Conv1D(width, size, {strides, padding, dilation, activation()});
  }

  Symbol sequence_step() {
    const Symbol x = sequences_.back();
    const Symbol other = any_of(sequences_);
    switch (below(kind_ == Kind::padded_for_keras ? 10 : kind_ == Kind::any ? 16 : 15)) {
      case 0:
        return (sometimes() ? shared_ : Dense(width, activation()))(shared_(x));
      case 1:
        return recurrent(width, true)(x);
      case 2:
        return bidirectional(true)(x);
      case 3:
        return LayerNormalization()(x);
      case 4:
        return MultiHeadAttention(2, 3, {.use_causal_mask = sometimes()})({x, other});
      case 5:
        return x + other;
      case 6:
        return Dense(width)(Concatenate()({x, other}));
      case 7:
        return Activation(activation())(x);
      case 8:
        return BatchNormalization()(x);
      case 9:
        return TransformerBlock(2, 3, {.activation = "gelu", .normalize_first = sometimes()})(x);
      case 10:
        return convolution(sometimes() ? "same" : "causal", 1)(x);
      case 11:
        return sometimes() ? x * other : x - other * 0.5F;
      case 12:
        return x + (sometimes() ? vectors_[0] : pooled(other));
      case 13:
        return PositionEmbedding(20)(x);
      case 14:
        return Softmax()(x);
      default:
        return Dropout(0.3F)(x);
    }
  }

  Symbol pooled(const Symbol& x) {
    switch (below(kind_ == Kind::padded_for_keras ? 4 : 9)) {
      case 0:
        return GlobalAveragePooling1D()(x);
      case 1:
        return recurrent(width, false, sometimes())(x);
      case 2:
        return bidirectional(false)(x);
      case 3:
        return recurrent(width, false)(Concatenate(1)({x, sequences_[0]}));
      case 4:
        return GlobalMaxPooling1D()(x);
      case 5:
        return LastStep()(x);
      case 6:
        return GlobalMaxPooling1D()(convolution("valid", 1 + below(2))(x));
      case 7:
        return GlobalAveragePooling1D()(convolution("causal", 2)(x));
      default:
        return RaggedAverage()(x);
    }
  }

  Symbol vector_step(const Symbol& x) {
    switch (below(6)) {
      case 0:
        return shared_(x);
      case 1:
        return Dense(width)(Flatten()(recurrent(2, true)(RepeatVector(3)(x))));
      case 2:
        return x * Dot()({x, vectors_[0]});
      case 3:
        return BatchNormalization({.center = sometimes()})(x);
      case 4:
        return x / (Activation("sigmoid")(vectors_[0]) + 1);
      default:
        return Dense(width, activation())(x);
    }
  }

  Random random_;
  Kind kind_;
  Handle<> shared_ = Dense(width, "tanh");
  Symbols sequences_;
  Symbols vectors_;
};

}  // namespace

Tensors Drawn::inputs(Index more_padding) const {
  Random random(~seed);
  std::array<std::vector<std::vector<Id>>, 2> lists;
  Tensor values = Tensor::full({batch, steps + more_padding, 2}, 0);
  for (Index example = 0; example < batch; ++example) {
    const auto length = [&] { return is_padded ? 1 + random.below(steps) : steps; };
    for (auto& list : lists) {
      for (Id& id : list.emplace_back(length())) id = static_cast<Id>(random.below(symbols));
    }
    for (float& value : values.edit().subspan(example * (steps + more_padding) * 2, 2 * length()))
      value = random.normal();
  }
  return {ragged_ids(lists[0], steps + more_padding), ragged_ids(lists[1], steps + more_padding),
          values, random_normal({batch, 3}, random)};
}

Tensor Drawn::targets() const {
  std::vector<Id> classes;
  for (Index example = 0; example < batch; ++example)
    classes.push_back(static_cast<Id>((example + seed) % 3));
  return ids(classes);
}

Drawn draw_graph(Index seed, Kind kind) {
  Drawn drawn{Builder(seed, kind).build(), seed, kind != Kind::unpadded_for_keras};
  // Weights that start at zero or one would hide faults.
  for (const auto& [name, weight] : drawn.model.weights()) {
    const Random random = Random(seed).fork(checksum(name));
    weight.assign(name.ends_with("variance") ? random_uniform(weight.shape(), random, 0.5F, 2)
                                             : random_normal(weight.shape(), random, 0.5F));
  }
  return drawn;
}

}  // namespace laws::graphs
