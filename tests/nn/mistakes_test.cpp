// Ordinary programs that could give a wrong number in silence.
#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"
#include "tests/support/reference.hpp"

using namespace nn;
using testing::gap;

namespace {

const Tensor x = random_normal({6, 4}, Random(1));
const Tensor labels = ids({0, 1, 2, 0, 1, 2});

void fit(const Handle<>& last, const Loss& loss, const Tensor& targets) {
  Model model = Sequential(Input(4), {last});
  model.compile("adam", loss);
  model.fit(x, targets);
}

Model line() {
  Model model = Sequential(Input(4), {Dense(1)});
  model.compile("sgd", "mse");
  return model;
}

}  // namespace

TEST_CASE("a target of -1 counts in neither the loss nor the accuracy") {
  const Tensor steps = random_normal({2, 3, 4}, Random(1));
  const Tensor padded = ragged_ids({{2, 0, 1}, {1}});
  Model model = Sequential(Input({3, 4}), {Dense(3, "softmax")});
  const Tensor predicted = model.predict(steps);
  double loss = 0;
  double correct = 0;
  for (Index row = 0; row < 4; ++row) {
    const auto target = static_cast<Id>(padded.values()[row]);
    loss -= std::log(predicted.row(row)[target]) / 4;
    correct += argmax(predicted)[row] == target ? 0.25 : 0;
  }
  const bool is_sparse = GENERATE(true, false);
  model.compile(SGD(0), is_sparse ? SparseCategoricalCrossEntropy() : CategoricalCrossEntropy(),
                {.metrics = {"accuracy"}});
  const Tensor targets = is_sparse ? padded : one_hot_of(padded, 3);
  for (const Index batch_size : {1, 2}) {
    CHECK(model.evaluate(steps, targets, batch_size)["loss"] == Approx(loss));
    CHECK(model.evaluate(steps, targets, batch_size)["accuracy"] == Approx(correct));
    CHECK(model.fit(steps, targets, {.batch_size = batch_size})["loss"][0] == Approx(loss));
  }
  CHECK(mean(SparseCategoricalCrossEntropy()(padded, model.call(steps)[0])).value().item() ==
        Approx(loss));
}

TEST_CASE("what is read from a temporary stays alive") {
  const Tensor expected = line().predict(x);
  const auto overwrite_freed_memory = [] { return Tensor::full({6, 1}, 7); };
  Index i = 0;
  for (const float value : line().predict(x).values()) {
    overwrite_freed_memory();
    CHECK(value == expected.values()[i++]);
  }
  for (const float value : line().call(x)[0].value().row(2)) {
    overwrite_freed_memory();
    CHECK(value == expected.values()[2]);
  }
  for (const Index extent : line().predict(x).shape()) i += extent;
  CHECK(i == 6 + 7);
  const auto& losses = line().fit(x, (expected + 1).value())["loss"];
  CHECK(losses == line().fit(x, (expected + 1).value())["loss"]);
}

TEST_CASE("two sub-models of one shape start differently, and a trained one is left alone") {
  const Model left = line();
  const Model right = line();
  const Symbol input = Input(4);
  const Model both(input, Add()({left(input), right(input)}));
  CHECK(gap(left.predict(x), right.predict(x)) > 0.1);

  Model trained = line();
  trained.fit(x, Tensor::zeros({6, 1}));
  const Model copy = line();
  copy.set_weights(trained.get_weights());
  const Model pair(input, Add()({trained(input), copy(input)}));
  CHECK(gap(trained.predict(x), copy.predict(x)) == 0);
}

TEST_CASE("a loss cannot give gradients after its weights have moved") {
  const Model model = line();
  const Variable loss = mean(square(model.call(x)[0]));
  const auto optimizer = SGD(0.1);
  optimizer->minimize(loss, model.trainable_weights());
  CHECK_THROWS_WITH(optimizer->minimize(loss, model.trainable_weights()),
                    contains("run the model again"));
}

TEST_CASE("EarlyStopping does not guess whether a measure should rise") {
  const auto epochs = [](const Callback& stopping) {
    const Callback score{.on_epoch_end = [](Model&, Progress& progress) {
      progress.history.add("score", static_cast<double>(progress.epoch));
    }};
    return line()
        .fit(x, Tensor::zeros({6, 1}), {.epochs = 5, .callbacks = {score, stopping}})["loss"]
        .size();
  };
  CHECK_THROWS_WITH(epochs(EarlyStopping({.monitor = "score"})), contains("mode"));
  CHECK(epochs(EarlyStopping({.monitor = "score", .mode = "max"})) == 5);
  CHECK(epochs(EarlyStopping({.monitor = "score", .mode = "min"})) == 2);
}

TEST_CASE("weights that the last step spoiled are neither returned nor saved") {
  const testing::Scratch scratch;
  Model model = line();
  model.compile(SGD(1e38), "mse");
  CHECK_THROWS_AS(model.fit(x, Tensor::full({6, 1}, 1e6)), Diverged);
  CHECK_THROWS_WITH(model.save(scratch / "model"), contains("dense/"));
  CHECK(!exists(scratch / "model"));
}

TEST_CASE("a step reports a value that it spoiled, wherever that lies") {
  for (const float bad : {INFINITY, -INFINITY, NAN}) {
    for (Index place = 0; place < 37; ++place) {
      const Variable weight = Variable::tracked(Tensor::full({37}, 3e38F));
      Tensor gradient = Tensor::zeros({37});
      const auto optimizer = SGD(1.0);
      CHECK(optimizer->apply({gradient}, {weight}));
      gradient.edit()[place] = bad;
      CHECK(!optimizer->apply({gradient}, {weight}));
    }
  }
}

TEST_CASE("a loss that does not suit the model or the labels says what would") {
  const Tensor yes_or_no = Tensor({6, 1}, {0, 1, 1, 0, 1, 0});
  CHECK_THROWS_WITH(fit(Dense(1, "softmax"), BinaryCrossEntropy(), yes_or_no),
                    contains("always 1"));
  CHECK_THROWS_WITH(fit(Dense(1, "softmax"), MeanSquaredError(), yes_or_no), contains("always 1"));
  CHECK_THROWS_WITH(
      fit(Dense(3, "softmax"), SparseCategoricalCrossEntropy({.from_logits = true}), labels),
      contains("already ends in a softmax"));
  CHECK_THROWS_WITH(fit(Dense(1, "sigmoid"), BinaryCrossEntropy(), labels),
                    contains("from 0 to 1, not 2"));
  CHECK_THROWS_WITH(fit(Dense(3), SparseCategoricalCrossEntropy(), labels),
                    contains("end the model with \"softmax\""));
  CHECK_THROWS_WITH(fit(Dense(1), BinaryCrossEntropy(), yes_or_no),
                    contains("end the model with \"sigmoid\""));
  CHECK_THROWS_WITH(fit(Dense(3, "softmax"), CategoricalCrossEntropy(), labels),
                    contains("SparseCategoricalCrossEntropy"));
  CHECK_THROWS_WITH(line().compile("adan", "mse"), contains("adam"));
}
