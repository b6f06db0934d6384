// Examples are independent, and we equal the reference: finite differences, and Keras.
#include "tests/laws/graphs.hpp"

#include <fstream>

#include "nn/io/safetensors.hpp"
#include "tests/laws/laws.hpp"

namespace laws::graphs {
namespace {

void for_each_graph(const std::function<void(const Drawn&)>& law) {
  const auto with_summary = [&](const Case& one) {
    const Drawn drawn = draw_graph(one.seed);
    try {
      law(drawn);
    } catch (const nn::Error& error) {
      throw Broken("{}\n{}", error.what(), drawn.model.summary());
    }
  };
  check_law(150, with_summary, [](Index seed) { return Case{seed, {}, {}}; });
}

float gap(const nn::Variable& a, const nn::Variable& b) {
  return max(reshape(abs(a.value() - b.value()), {-1}), 0).value().item();
}

nn::Json listed(const nn::Tensor& tensor) {
  return {{"shape", tensor.shape()},
          {"values", std::vector(tensor.values().begin(), tensor.values().end())}};
}

Drawn for_keras(Index seed) {
  return draw_graph(seed, seed % 2 == 0 ? Kind::padded_for_keras : Kind::unpadded_for_keras);
}

// What graphs_in_keras.py gives for these seeds.
nn::Json ask_keras(const std::string& python, Index count) {
  nn::Json cases = nn::Json::array();
  for (Index seed = 1; seed <= count; ++seed) {
    const Drawn drawn = for_keras(seed);
    nn::Json one{{"seed", seed},
                 {"is_padded", drawn.is_padded},
                 {"graph", nn::Json::parse(drawn.model.state().wiring)}};
    for (const auto& [name, value] : drawn.model.get_weights())
      one["weights"][name] = listed(value);
    for (const nn::Tensor& input : drawn.inputs()) one["inputs"].push_back(listed(input));
    one["targets"] = listed(drawn.targets());
    cases.push_back(one);
  }
  const Scratch scratch;
  scratch.write("cases.json", cases.dump());
  const auto outcome = scratch.run(fmt::format(
      "{} {} cases.json", python, testing::source_file("tests/laws/graphs_in_keras.py").string()));
  INFO(outcome.err);
  REQUIRE(outcome.status == 0);
  if (const char* fixture = std::getenv("WORDLOOM_KERAS_FIXTURE"))
    nn::write_file(fixture, outcome.out);
  return nn::Json::parse(outcome.out);
}

}  // namespace

TEST_CASE("an output depends neither on the rest of its batch, nor on padding", "[graphs]") {
  for_each_graph([](const Drawn& drawn) {
    const nn::Tensor output = drawn.model.predict(drawn.inputs());
    expect(gap(output, drawn.model.predict(drawn.inputs(), 1)) < 1e-5, "the batch has an effect");
    expect(gap(output, drawn.model.predict(drawn.inputs(3))) < 1e-5, "the padding has an effect");
  });
}

TEST_CASE("a graph is the same after saving and loading, and on any number of threads",
          "[graphs]") {
  for_each_graph([](const Drawn& drawn) {
    nn::Safetensors file;
    drawn.model.store(file);
    const nn::Graph loaded = nn::Graph::restore(file);
    for (const bool training : {false, true}) {
      const nn::Variable output = drawn.model.call(drawn.inputs(), {training, nn::Random(1)})[0];
      const nn::Threads threads(3);
      expect(gap(output, loaded.call(drawn.inputs(), {training, nn::Random(1)})[0]) == 0,
             "it has changed");
    }
  });
}

// Along each weight's own gradient, which takes two runs a weight and not two a value.
TEST_CASE("a graph's gradients equal finite differences", "[graphs]") {
  for_each_graph([](const Drawn& drawn) {
    const auto loss = [&] {
      const nn::Variable output = drawn.model.call(drawn.inputs(), {true, nn::Random(1)})[0];
      return mean(nn::SparseCategoricalCrossEntropy()(drawn.targets(), output));
    };
    const nn::Variables weights = drawn.model.trainable_weights();
    const nn::Tensors slopes = gradients(loss(), weights);
    for (std::size_t i = 0; i < weights.size(); ++i) {
      const nn::Tensor start = weights[i].value();
      // A sign, so that a gradient that is wrongly zero still has a direction.
      const nn::Variable direction =
          (2 * nn::greater_equal(slopes[i], 0) - 1) / std::sqrt(static_cast<float>(start.size()));
      const auto loss_at = [&](float distance) {
        weights[i].assign((start + direction * distance).value());
        return loss().value().item();
      };
      const float claimed = sum(slopes[i] * direction).value().item();
      // A maximum has kinks, which a step may cross. Then a shorter one must agree; and a
      // longer one, where a large loss rounds.
      const auto agrees = [&](float step) {
        const float measured = (loss_at(step) - loss_at(-step)) / (2 * step);
        return std::abs(measured - claimed) < 1e-3 + 0.01 * claimed;
      };
      expect(agrees(1e-2F) || agrees(2e-3F) || agrees(4e-4F) || agrees(5e-2F),
             "weight {} has a wrong gradient", i);
      weights[i].assign(start);
    }
  });
}

TEST_CASE("outputs, loss and one step equal Keras's", "[graphs]") {
  const char* python = std::getenv("WORDLOOM_KERAS");
  const char* count = std::getenv("WORDLOOM_SEEDS");
  const nn::Json results =
      python != nullptr
          ? ask_keras(python, count != nullptr ? std::stoi(count) : 300)
          : nn::Json::parse(std::ifstream(testing::source_file("tests/laws/graphs_in_keras.json")));
  REQUIRE(!results.empty());
  for (const nn::Json& keras : results) {
    Drawn drawn = for_keras(keras["seed"]);
    INFO("seed " << drawn.seed << "\n" << drawn.model.summary());
    const nn::Tensor expected({batch, 3}, keras["output"].get<std::vector<float>>());
    CHECK(gap(drawn.model.predict(drawn.inputs()), expected) < 2e-5);

    const auto before = drawn.model.get_weights();
    drawn.model.compile(nn::SGD(0.1), "sparse_categorical_crossentropy");
    const auto history = drawn.model.fit(drawn.inputs(), drawn.targets(), {.shuffle = false});
    CHECK(history["loss"][0] == Approx(keras["loss"].get<double>()).epsilon(1e-4));
    for (const auto& [name, now] : drawn.model.get_weights()) {
      double change = 0;  // One number, to which each value adds with a weight of its own.
      for (Index i = 0; i < now.size(); ++i)
        change +=
            (now.values()[i] - before.at(name).values()[i]) * std::cos(static_cast<double>(i));
      INFO(name);
      CHECK(change == Approx(keras["changes"].at(name).get<double>()).epsilon(2e-3).margin(1e-5));
    }
  }
}

}  // namespace laws::graphs
