#include <numeric>

#include "nn/core/sampling.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"
#include "tests/support/reference.hpp"

using namespace nn;
using testing::gap;
using testing::same_weights;

namespace {

Model classifier(Index seed, Index width = 8) {
  Model model = Sequential(
      Input(width), {Dense(width, "tanh"), Dropout(0.2F), Dense(width, "softmax")}, {.seed = seed});
  model.compile(Adam({.learning_rate = 0.02}), CategoricalCrossEntropy(),
                {.metrics = {"accuracy"}});
  return model;
}

Tensor classes(Index count, Index width) {
  std::vector<Id> all(count);
  for (Index i = 0; i < count; ++i) all[i] = static_cast<Id>(i * 7 % width);
  return one_hot(all, width);
}

// The weight after one step from {3, 4}, given the gradient {3, 4}.
Tensor stepped(const std::shared_ptr<Optimizer>& optimizer) {
  const auto weight = Variable::tracked({{2}, {3, 4}});
  optimizer->minimize(sum(square(weight)) / 2, {weight});
  return weight.value();
}

}  // namespace

TEST_CASE("every registered layer conforms") {
  CHECK(registered_layers().size() >= 13);
  for (const auto& type : registered_layers()) CHECK_NOTHROW(check_layer(type));
}

TEST_CASE("a seed gives the same weights at any thread count, and another seed does not") {
  const auto trained = [](Index seed, int thread_count) {
    const Threads threads(thread_count);
    Model model = classifier(seed, 330);
    model.fit(classes(500, 330), classes(500, 330), {.batch_size = 256});
    return model;
  };
  CHECK(same_weights(trained(1, 1), trained(1, 3)));
  CHECK_FALSE(same_weights(trained(1, 2), trained(2, 2)));
}

TEST_CASE("dropout drops its rate, keeps the mean, and is off at inference") {
  const Model model = Sequential(Input(1000), {Dropout(0.4F)});
  const Tensor ones = Tensor::full({50, 1000}, 1);
  const Tensor dropped = model.call(ones, {.training = true})[0].value();
  const auto zeros = std::ranges::count(dropped.values(), 0);
  CHECK(zeros == Approx(20'000).margin(500));
  CHECK(std::ranges::count(dropped.values(), 1 / (1 - 0.4F)) == 50'000 - zeros);
  CHECK(gap(model.predict(ones), ones) == 0);
}

TEST_CASE("a hand-written loop gets new dropout at each step, and the same on every run") {
  const Tensor ones = Tensor::full({1, 100}, 1);
  const auto steps = [&](Index seed, const CallOptions& options = {.training = true}) {
    const Model model = Sequential(Input(100), {Dropout(0.5F)}, {.seed = seed});
    return std::array{model.call(ones, options)[0].value(), model.call(ones, options)[0].value()};
  };
  CHECK(gap(steps(1)[0], steps(1)[1]) > 0);
  CHECK(gap(steps(1)[1], steps(1)[1]) == 0);
  CHECK(gap(steps(1)[0], steps(2)[0]) > 0);
  CHECK(gap(steps(1, {true, Random(5)})[0], steps(2, {true, Random(5)})[1]) == 0);
}

TEST_CASE("a shape mistake is reported as the graph is built") {
  const auto dense = Dense(2).named("shared");
  dense(Input(3));
  CHECK_THROWS_WITH(
      dense(Input(4)),
      "layer \"shared\" cannot take (None, 4): cannot multiply the matrices (None, 4) and (3, 2)");
  CHECK_THROWS_WITH(Add()({Input(3), Input(4)}),
                    contains("\"Add\" cannot take (None, 3) and (None, 4)"));
  CHECK_THROWS_WITH(Model(Input(3), dense(Input(3))), contains("not among the model's inputs"));
  CHECK_THROWS_WITH(classifier(1).predict(Tensor::zeros({2, 5})),
                    contains("(None, 8), but got (2, 5)"));
  CHECK_THROWS_WITH(classifier(1).fit(classes(4, 8), classes(3, 8)),
                    contains("same number of examples"));
  CHECK_THROWS_WITH(classifier(1).fit(classes(4, 8), classes(4, 7)), contains("(4, 7) do not fit"));
}

TEST_CASE("layers get Keras's names, and sub-models share weights") {
  const auto input = Input(3);
  const auto hidden = Dense(2)(input);
  const Model whole(input, Dense(3)(hidden));
  const Model front(input, hidden);
  CHECK(front.weight("dense/kernel").same_as(whole.weight("dense/kernel")));
  CHECK_THAT(whole.summary(),
             contains("dense_1 (Dense)") && contains("(None, 2)") && contains("17"));

  const Symbols pair{Input(3), Input(3)};
  const Model siamese(pair, Dot()({front(pair[0]), front(pair[1])}));
  CHECK(siamese.count_params() == 8);
}

TEST_CASE("the losses have their textbook values") {
  const Tensor target = Tensor::matrix({{0.25F, 0.75F}});
  const Tensor guess = Tensor::matrix({{0.4F, 0.6F}});
  const double entropy = -0.25 * std::log(0.4) - 0.75 * std::log(0.6);
  const auto value = [&](const Loss& loss, const Variable& prediction) {
    return mean(loss(target, prediction)).value().item();
  };
  CHECK(value(CategoricalCrossEntropy(), guess) == Approx(entropy));
  CHECK(value(CategoricalCrossEntropy(), softmax(log(guess))) == Approx(entropy));
  CHECK(value(CategoricalCrossEntropy({.from_logits = true}), log(guess)) == Approx(entropy));
  CHECK(value(BinaryCrossEntropy(), guess) == Approx(entropy));
  CHECK(value(BinaryCrossEntropy(), sigmoid(Tensor::matrix({{100, 100}}))) == Approx(50));
  CHECK(value(MeanSquaredError(), guess) == Approx(0.0225));
}

TEST_CASE("class ids score as their one-hots do") {
  const Tensor x = classes(4, 8);
  Model model = classifier(1);
  std::vector<Id> labels = argmax(model.predict(x));
  labels[0] = (labels[0] + 1) % 8;
  const auto expected = model.evaluate(x, one_hot(labels, 8));
  CHECK(expected.at("accuracy") == 0.75);
  model.compile(SGD(0.1), SparseCategoricalCrossEntropy(), {.metrics = {"accuracy"}});
  CHECK(model.optimizer().learning_rate.at(0) == 0.1);
  CHECK(model.evaluate(x, ids(labels)) == expected);
  CHECK(model.evaluate(x, ids(labels, {4, 1})) == expected);
  CHECK_THROWS_WITH(model.evaluate(x, x), contains("one class id for each row"));
  CHECK_THROWS_WITH(model.evaluate(x, ids({0, 1, 2, 8})), contains("id 8 is outside 0 to 7"));
}

TEST_CASE("a loss of one's own pairs each prediction with its own target") {
  Model model = Sequential(Input(1), {Activation("linear")});
  model.compile(SGD(), [](const Variable& y, const Variable& guess) { return abs(y - guess); });
  CHECK(model.evaluate(Tensor({2}, {1, 5}), Tensor({2}, {1, 4}))["loss"] == 0.5);
}

TEST_CASE("sample weights and several outputs scale the loss") {
  const auto x = Input(1);
  Model model(x, {Activation("linear")(x), Activation("relu")(x)});
  model.compile(SGD(), MeanSquaredError(), {.loss_weights = {1, 10}});
  const Tensor zeros = Tensor::zeros({2, 1});
  const auto history =
      model.fit(Tensor({2}, {-1, 2}), {zeros, zeros}, {.sample_weight = {{2}, {3, 0.5F}}});
  CHECK(history["loss"][0] == Approx((3 * 1 + 0.5 * 4) / 2 + 10 * (0.5 * 4) / 2));
}

TEST_CASE("batches run on across the parts of a dataset, and hold every example once") {
  const Dataset data(4, [](Index part, Index) {
    std::vector<Id> numbers(part == 2 ? 0 : 5);
    std::iota(numbers.begin(), numbers.end(), part * 5);
    return Batch{one_hot(numbers, 20)};
  });
  std::vector<Id> seen;
  std::vector<Index> sizes;
  data.for_each_batch(7, 0, Random(1), [&](const Batch& batch) {
    std::ranges::copy(argmax(batch.inputs[0]), std::back_inserter(seen));
    sizes.push_back(batch.size());
    return true;
  });
  CHECK(sizes == std::vector<Index>{7, 7, 1});
  CHECK_FALSE(std::ranges::is_sorted(seen));
  CHECK(std::ranges::is_permutation(seen,
                                    std::vector{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 15, 16, 17, 18, 19}));
}

TEST_CASE("a fit that is stopped and resumed ends where an unbroken one does") {
  const Tensor x = classes(40, 8);
  Model unbroken = classifier(1);
  const auto expected =
      unbroken.fit(x, x, {.epochs = 3, .batch_size = 16, .validation_split = 0.2});
  Model model = classifier(1);
  Progress reached;
  const Callback stop{.on_batch_end = [](auto&, Progress& progress) { progress.stop = true; },
                      .on_train_end = [&](auto&, Progress& progress) { reached = progress; }};
  while (reached.epoch < 3) {
    model.fit(x, x,
              {.epochs = 3,
               .batch_size = 16,
               .validation_split = 0.2,
               .callbacks = {stop},
               .resume = reached});
  }
  CHECK(same_weights(model, unbroken));
  CHECK(reached.history.series == expected.series);
}

TEST_CASE("early stopping restores the best weights") {
  const Tensor x = classes(8, 8);
  const Dataset contrary(x, take(x, std::vector<Index>{1, 2, 3, 4, 5, 6, 7, 0}));
  Model model = classifier(1);
  const auto history =
      model.fit(x, x,
                {.epochs = 200,
                 .validation_data = contrary,
                 .callbacks = {EarlyStopping({.patience = 3, .restore_best_weights = true})}});
  const auto& losses = history["val_loss"];
  CHECK(losses.end() - std::ranges::min_element(losses) == 4);
  CHECK(model.evaluate(contrary)["loss"] == std::ranges::min(losses));
}

TEST_CASE("frozen and pretrained weights stay as they are") {
  const Tensor rows = random_normal({4, 2}, Random(1));
  Model model = Sequential(
      Input(1), {Embedding(4, 2, {.weights = rows, .trainable = false}), Flatten(), Dense(1)});
  model.compile(Adam({.weight_decay = 0.1}), MeanSquaredError());
  model.fit(ids({0, 3}), Tensor({2}, {1, 2}));
  CHECK(gap(model.weight("embedding/embeddings").value(), rows) == 0);
  model.get_layer("embedding")->set_trainable(true);
  model.fit(ids({0, 3}), Tensor({2}, {1, 2}));
  CHECK(gap(model.weight("embedding/embeddings").value(), rows) > 0);
}

TEST_CASE("clipping, decay, Adagrad and schedules follow their formulas") {
  CHECK(gap(stepped(SGD({.learning_rate = 1, .clipping = {.value = 1}})), Tensor({2}, {2, 3})) <
        1e-6);
  CHECK(gap(stepped(SGD({.learning_rate = 1, .clipping = {.norm = 1}})),
            Tensor({2}, {2.4F, 3.2F})) < 1e-6);
  CHECK(gap(stepped(SGD({.learning_rate = 1, .clipping = {.global_norm = 10}})),
            Tensor({2}, {0, 0})) < 1e-6);
  CHECK(gap(stepped(SGD({.learning_rate = 0.5, .weight_decay = 0.2})), Tensor({2}, {1.2F, 1.6F})) <
        1e-6);
  CHECK(stepped(Adagrad({.learning_rate = 1})).values()[0] == Approx(3 - 3 / std::sqrt(9.1)));
  CHECK(ExponentialDecay(1, 10, 0.5).at(20) == Approx(0.25));
  CHECK(PolynomialDecay(1, 10, 0.2).at(5) == Approx(0.6));
  CHECK(CosineDecay(1, 10).at(5) == Approx(0.5));

  Model model = classifier(1);
  model.fit(classes(8, 8), classes(8, 8),
            {.epochs = 3,
             .callbacks = {LearningRateScheduler([](Index, double rate) { return rate / 2; })}});
  CHECK(model.optimizer().learning_rate.at(0) == Approx(0.0025));
}

TEST_CASE("only lazy Adam leaves unused rows alone") {
  const bool lazy = GENERATE(false, true);
  const auto table = Variable::tracked(Tensor::zeros({3, 1}));
  const auto adam = Adam({.lazy = lazy});
  adam->minimize(sum(gather(table, ids({0}))), {table});
  const float after_use = table.value().values()[0];
  adam->minimize(sum(gather(table, ids({1}))), {table});
  CHECK((table.value().values()[0] == after_use) == lazy);
}

TEST_CASE("fit stops when the loss is no longer a number") {
  Model model = Sequential(Input(1), {Dense(1)});
  model.compile(SGD({.learning_rate = 100}), MeanSquaredError());
  CHECK_THROWS_AS(model.fit(Tensor({1}, {5}), Tensor({1}, {1}), {.epochs = 100}), Diverged);
}

TEST_CASE("a saved model comes back whole") {
  const testing::Scratch scratch;
  const auto shared = Dense(3, "tanh");
  const Symbols inputs{Input(3), Input(2)};
  const auto words = RaggedAverage()(Embedding(5, 3, {.trainable = false})(inputs[1]));
  const Model model(inputs, Concatenate()({shared(shared(inputs[0])), words}));
  model.save(scratch / "model.safetensors");
  const Model loaded = Model::load(scratch / "model.safetensors");
  const Tensors x{random_normal({2, 3}, Random(1)), ragged_ids({{4}, {1, 2}}, 2)};
  CHECK(loaded.summary() == model.summary());
  CHECK(gap(loaded.predict(x), model.predict(x)) == 0);

  std::string bytes = scratch.read("model.safetensors");
  bytes.back() ^= 1;
  CHECK_THROWS_WITH(Model::load(scratch.write("damaged", bytes)), contains("checksum"));
}

TEST_CASE("noise follows the counts, raised to the exponent") {
  const NoiseTable table(std::vector<float>{81, 0, 16, 1}, 0.75);
  std::array<int, 4> drawn{};
  for (const Id id : table.draw(36'000, Random(1))) ++drawn[id];
  CHECK(drawn[0] == Approx(27'000).margin(400));
  CHECK(drawn[1] == 0);
  CHECK(drawn[3] == Approx(1'000).margin(150));
}

TEST_CASE("hierarchical softmax has Huffman's code lengths, and probabilities that sum to 1") {
  const HuffmanTree tree(std::vector<float>{5, 45, 13, 12, 16, 9});
  const std::vector<std::size_t> lengths{4, 1, 3, 3, 3, 4};
  for (Id leaf = 0; leaf < 6; ++leaf) CHECK(tree.path(leaf).size() == lengths[leaf]);

  const Symbols inputs{Input(2), Input(6)};
  const Model model(inputs, HierarchicalSoftmax(std::vector<Index>{5, 45, 13, 12, 16, 9})(inputs));
  model.weight("hierarchical_softmax/embeddings").assign(random_normal({6, 2}, Random(1)));
  const Tensor losses = model.predict({Tensor::full({6, 2}, 0.7F), classes(6, 6)});
  CHECK(sum(exp(-losses)).value().item() == Approx(1));
}
