// Layers in layers, tied weights, masks, and sequences of any length.
#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"
#include "tests/support/reference.hpp"

using namespace nn;
using testing::gap;

namespace {

struct Residual : Layer {
  Handle<> inner = Dense(4, "tanh");
  Variable call(const Variables& inputs, Context& context) override {
    return inputs[0] + inner(inputs[0], context);
  }
};

// It goes behind the back of the layer that it holds.
struct Smuggler : Layer {
  Handle<> inner = Dense(4);
  Symbol built = inner(Input({3, 4}));
  Variable call(const Variables& inputs, Context& /*context*/) override {
    return matmul(inputs[0], inner->weights()[0].variable);
  }
};

const bool registered = register_layer<Residual>("Residual");

Model reloaded(const Model& model) {
  const testing::Scratch scratch;
  model.save(scratch / "model.safetensors");
  return Model::load(scratch / "");
}

// Each row counts up from its first id, for a length of its own.
Batch counting() {
  std::vector<std::vector<Id>> inputs(24);
  auto targets = inputs;
  for (Id row = 0; row < 24; ++row) {
    for (Id step = 0; step <= row % 4; ++step) {
      inputs[row].push_back((row + step) % 7);
      targets[row].push_back((row + step + 1) % 7);
    }
  }
  return {ragged_ids(inputs), ragged_ids(targets)};
}

}  // namespace

TEST_CASE("a layer's own layers are drawn, named, trained, frozen and saved") {
  const Tensor x = random_normal({6, 4}, Random(1));
  const auto block = make<Residual>();
  Model model = Sequential(Input(4), {block, make<Residual>()});
  CHECK(model.count_params() == 40);
  const auto kernel = [&] { return model.weight("residual/dense/kernel").value(); };
  CHECK(gap(kernel(), model.weight("residual_1/dense/kernel").value()) > 0.1);

  model.compile("adam", "mse");
  for (const bool trainable : {true, false}) {
    block->set_trainable(trainable);
    const Tensor before = kernel();
    model.fit(x, x);
    CHECK((gap(kernel(), before) > 0) == trainable);
  }
  CHECK(gap(reloaded(model).predict(x), model.predict(x)) == 0);
  CHECK(reloaded(model).trainable_weights().size() == 2);
}

TEST_CASE("a weight that no model knows cannot pass for trained") {
  Model model = Sequential(Input({3, 4}), {make<Smuggler>()});
  model.compile("adam", "mse");
  const Tensor x = random_normal({2, 3, 4}, Random(1));
  CHECK_THROWS_WITH(model.fit(x, x), contains("belongs to no model"));
}

TEST_CASE("tied weights are one weight, also after loading") {
  const auto embedding = Embedding(7, 5);
  Model model =
      Sequential(Input(any_length), {embedding, Dense(5, "tanh"), TiedDense(embedding, "softmax")});
  for (Model one : {reloaded(model), model}) {
    CHECK(one.count_params() == 35 + 30 + 7);
    one.compile(Adam(0.05), "sparse_categorical_crossentropy", {.metrics = {"accuracy"}});
    CHECK(one.fit(counting(), {.epochs = 100})["accuracy"].back() == 1);
  }
}

TEST_CASE("padding changes nothing, wherever it is and whatever layers it goes through") {
  const std::vector<std::vector<Handle<>>> stacks = {
      {Dense(4, {.bias_initializer = "ones"}), RaggedAverage()},
      {LayerNormalization(), Dropout(0.1F), GlobalAveragePooling1D()},
      {LSTM(4, {.return_sequences = true, .go_backwards = true}), GRU(3)},
      {TransformerBlock(2, 3), TransformerBlock(1, 3, {.use_causal_mask = true}), LastStep()}};
  for (auto layers : stacks) {
    layers.insert(layers.begin(), Embedding(5, 4));
    const Model model = reloaded(Sequential(Input(any_length), layers));
    const Tensor expected = model.predict(ids({3, 0, 4}, {1, 3}));
    CHECK(gap(model.predict(ids({3, 0, 4, -1, -1}, {1, 5})), expected) < 1e-5);
    CHECK(gap(model.predict(ids({-1, 3, -1, 0, 4, -1}, {1, 6})), expected) < 1e-5);
  }
}

TEST_CASE("an embedding that starts at zero is not taken for padding") {
  Model model = Sequential(Input(2), {Embedding(3, 2, {.embeddings_initializer = "zeros"}),
                                      RaggedAverage(), Dense(2, "softmax")});
  model.compile(Adam(0.1), SparseCategoricalCrossEntropy());
  CHECK(model.fit(ragged_ids({{0, 1}, {2}}), ids({0, 1}), {.epochs = 50})["loss"].back() < 0.05);
}

TEST_CASE("sample weights may be given for each step") {
  Model model = Sequential(Input({2, 1}), {Activation("linear")});
  model.compile(SGD(), "mse");
  const Batch batch{Tensor({1, 2, 1}, {1, 2}), Tensor::zeros({1, 2, 1}), Tensor({1, 2}, {3, 0.5F})};
  CHECK(model.evaluate(batch)["loss"] == Approx((3 * 1 + 0.5 * 4) / 2));
}

TEST_CASE("a causal Transformer learns to count, and does not look ahead") {
  Model model = Sequential(
      Input(any_length), {Embedding(7, 8), PositionEmbedding(4),
                          TransformerBlock(2, 16, {.use_causal_mask = true}), Dense(7, "softmax")});
  model.compile(Adam(0.02), SparseCategoricalCrossEntropy(), {.metrics = {"accuracy"}});
  CHECK(model.fit(counting(), {.epochs = 100})["accuracy"].back() == 1);
  CHECK(gap(slice(model.predict(ids({1, 2, 6}, {1, 3})), 1, 0, 2).value(),
            model.predict(ids({1, 2}, {1, 2}))) < 1e-6);
  CHECK_THROWS_WITH(model.predict(ids({1, 2, 3, 4, 5}, {1, 5})), contains("4"));
}
