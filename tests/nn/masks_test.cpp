// The rule for masks, and what goes with it. tests/laws/graphs_law.cpp tries random graphs.
#include "nn/nn.hpp"
#include "tests/support/catch.hpp"

using namespace nn;

namespace {

using Function = std::function<Variable(const Variable&)>;

// Of one sequence without padding, and with it.
std::pair<Tensor, Tensor> outputs_of(const Function& function) {
  const auto model = Sequential(Input(any_length), {Embedding(9, 3), Dense(3), Lambda(function)});
  model.weight("dense/bias").assign(Tensor({3}, {5, -5, 1}));
  return {model.predict(ids({1, 4}, {1, 2})), model.predict(ids({1, 4, -1}, {1, 3}))};
}

struct Careless : Layer {
  Variable call(const Variables& inputs, Context& /*context*/) override {
    return mean(inputs[0].without_mask(), 1);
  }
};

struct CountsSteps : Layer {
  Variable call(const Variables& inputs, Context& /*context*/) override {
    return sum(inputs[0], 1) / static_cast<float>(inputs[0].shape()[1]);
  }
};

struct Forgetful : Layer {
  explicit Forgetful(float given = 1) : factor(given) {}
  Variable call(const Variables& inputs, Context& /*context*/) override {
    return inputs[0] * factor;
  }
  float factor;
};

const bool registered = register_layer<Careless>("Careless") &&
                        register_layer<CountsSteps>("CountsSteps") &&
                        register_layer<Forgetful>("Forgetful");

}  // namespace

TEST_CASE("ops keep a mask, or leave the padding out") {
  const std::vector<Function> functions{
      [](const Variable& x) { return max(x, 1); },
      [](const Variable& x) { return max(mean(stack({x, x + 1}), 0), 1); },
      [](const Variable& x) { return mean(tanh(x) + 1, 1); },
      [](const Variable& x) { return sum(slice(exp(x), -1, 1, 2), 1); },
      [](const Variable& x) {
        return mean(matmul(concatenate({x, x}), Tensor::full({6, 2}, 1)), 1);
      },
      [](const Variable& x) { return sum(x * expand_dims(softmax(sum(x, -1)), -1), 1); },
      [](const Variable& x) { return max(reshape(relu(reshape(x, {-1, 3})), x.shape()), 1); },
      [](const Variable& x) { return sum(square(x - mean(x, 1, true)), 1); }};
  for (const Function& function : functions) {
    INFO(&function - functions.data());
    const auto [plain, padded] = outputs_of(function);
    CHECK(max(reshape(abs(plain - padded), {-1}), 0).value().item() < 1e-5);
  }
}

TEST_CASE("a layer that loses track of padding is refused, unless it says what it means") {
  const std::vector<Function> careless{
      [](const Variable& x) { return unstack(x, 1).back(); },
      [](const Variable& x) { return sum(transpose(x, {0, 2, 1}), -1); },
      [](const Variable& x) { return sum(matmul(x, transpose(x, {0, 2, 1})), 1); },
      [](const Variable& x) { return Variable(x.value()); }};
  for (const Function& function : careless)
    CHECK_THROWS_WITH(outputs_of(function), contains("lose track"));
  CHECK_NOTHROW(outputs_of([](const Variable& x) { return unstack(x, 1)[0].without_mask(); }));
  CHECK_NOTHROW(outputs_of(
      [](const Variable& x) { return sum(transpose(x * padding_mask(x), {0, 2, 1}), -1); }));
}

TEST_CASE("an explicit mask is the output's") {
  const auto first_only = [](const Variable& x) {
    Tensor mask = Tensor::full({x.shape()[0], x.shape()[1]}, 0);
    if (mask.size() > 0) mask.edit()[0] = 1;
    return x.with_mask(mask);
  };
  const auto model = Sequential(Input(any_length),
                                {Embedding(9, 3), Lambda(first_only), GlobalAveragePooling1D()});
  CHECK(model.predict(ids({1, 4}, {1, 2})).values()[0] ==
        model.predict(ids({1}, {1, 1})).values()[0]);
}

TEST_CASE("nothing mixes the examples of a batch") {
  const Symbol a = Input({1, 2});
  const Symbol b = Input(2);
  const Tensor sums =
      Model({a, b}, a + b)
          .predict({Tensor({2, 1, 2}, {1, 2, 3, 4}), Tensor({2, 2}, {10, 20, 30, 40})});
  CHECK(std::ranges::equal(sums.values(), std::array{11, 22, 33, 44}));
  CHECK_THROWS_WITH(Lambda([](const Variable& x) { return x + sum(x, 1); })(a),
                    contains("mixes the examples"));
}

TEST_CASE("check_layer finds ignored padding, and a forgotten setting") {
  CHECK_THROWS_WITH(check_layer("Careless"), contains("what the padding holds"));
  CHECK_THROWS_WITH(check_layer("CountsSteps"), contains("how much padding"));
  CHECK_THROWS_WITH(check_layer(make<Forgetful>(2)), contains("saved and loaded"));
}

TEST_CASE("a batch in parts has the gradients of its examples") {
  const auto model = Sequential(Input(90), {Embedding(9, 4), Conv1D(4, 3, {.padding = "same"}),
                                            TransformerBlock(2, 4), GlobalAveragePooling1D()});
  std::vector<std::vector<Id>> lists;
  for (Id i = 0; i < 9; ++i) lists.emplace_back(10 * i + 5, i).push_back(3);
  const Variables weights = model.trainable_weights();
  const auto slopes_of = [&](const std::vector<std::vector<Id>>& some) {
    return gradients(sum(exp(model.call(ragged_ids(some, 90))[0])), weights);
  };
  Tensors rest = slopes_of(lists);
  for (const auto& list : lists) {
    for (std::size_t i = 0; const Tensor& slope : slopes_of({list})) {
      rest[i] = (rest[i] - slope).value();
      ++i;
    }
  }
  for (const Tensor& slope : rest) CHECK(max(reshape(abs(slope), {-1}), 0).value().item() < 2e-3);
}

TEST_CASE("a kernel's fans count the steps that it sees") {
  const Tensor kernel = initializer("glorot_uniform")({5, 100, 64}, Random(1));
  CHECK(std::ranges::max(kernel.values()) == Approx(std::sqrt(6.0 / 820)).epsilon(1e-3));
}

TEST_CASE("metrics of one's own are averaged over real steps, and NaN is never right") {
  auto model = Sequential(Input({any_length, 1}), {Masking(), Rescaling(2)});
  const auto over = [](const Variable& target, const Variable& prediction) {
    return prediction - target;
  };
  model.compile("sgd", "mse", {.metrics = {"mae", {"over", over}}});
  const Tensor x({2, 2, 1}, {1, 0, 2, 3});
  const Tensor y({2, 2, 1}, {3, 9, 4, 2});
  const auto scores = model.evaluate(x, y, 1);
  CHECK(scores.at("mae") == Approx(5.0 / 3));
  CHECK(scores.at("over") == Approx(1));

  auto classifier = Sequential(Input(2), {Dense(2, "softmax")});
  classifier.compile("adam", "sparse_categorical_crossentropy", {.metrics = {"accuracy"}});
  CHECK(classifier.evaluate(Tensor({1, 2}, {NAN, NAN}), ids({0})).at("accuracy") == 0);
  classifier.get_layer("dense")->set_trainable(false);
  CHECK_THROWS_WITH(classifier.fit(Tensor({1, 2}, {1, 2}), ids({0})),
                    contains("no trainable weight"));
}

TEST_CASE("an Embedding with one size refuses ids, and decay reaches idle rows") {
  CHECK_THROWS_WITH(Sequential(Input(2), {Embedding(9)}).predict(ids({1, 4}, {1, 2})),
                    contains("input_dim"));
  auto model =
      Sequential(Input(1), {Embedding(3, 1, {.weights = Tensor::full({3, 1}, 1)}), Flatten()});
  model.compile(Adam({.learning_rate = 0.1, .lazy = true, .weight_decay = 0.5}), "mse");
  model.fit(ids({0}), Tensor({1}, {0}));
  CHECK(model.weight("embedding/embeddings").value().values()[2] == Approx(0.95));
}

TEST_CASE("a sentence of padding is not forgotten by folding it into the batch") {
  const auto each_sentence = [](const Variable& x) {
    const Shape& shape = x.shape();
    return reshape(max(reshape(x, {-1, shape[2], shape[3]}), 1), {shape[0], shape[1], shape[3]});
  };
  const auto model = Sequential(Input({2, 2}), {Embedding(9, 3), Lambda(each_sentence)});
  CHECK_NOTHROW(model.predict(ids({1, 2, 3, -1}, {1, 2, 2})));
  CHECK_THROWS_WITH(model.predict(ids({1, 2, -1, -1}, {1, 2, 2})), contains("lose track"));
}

TEST_CASE("a sequence that is shorter than a window gives zeros, with padding or without") {
  const auto model =
      Sequential(Input(any_length), {Embedding(9, 3), Conv1D(1, 3), GlobalMaxPooling1D()});
  CHECK(model.predict(ids({1, 2}, {1, 2})).item() == 0);
  CHECK(model.predict(ids({1, 2, -1, -1}, {1, 4})).item() == 0);
}
