// The public API against numbers from Keras.
#include "tests/support/reference.hpp"
#include "tests/support/simd.hpp"

using nn::Json;
using testing::gap;
using testing::tensor_of;

namespace {

nn::Model build(const Json& fixture) {
  std::map<std::string, nn::Symbol> symbols;
  std::map<std::string, nn::Handle<>> layers;
  nn::Symbols inputs;
  nn::Symbol last;
  for (Json node : fixture["graph"]) {
    const std::string name = node["name"];
    nn::Symbols sources;
    for (const std::string source : node["inputs"]) sources.push_back(symbols[source]);
    node.erase("inputs");
    if (node["type"] == "Input") {
      last = inputs.emplace_back(nn::Input(node["shape"].get<nn::Shape>()));
    } else {
      layers[name] = node.contains("reuse") ? layers[node["reuse"]] : nn::layer_from_json(node);
      last = layers[name](sources);
    }
    symbols[name] = last;
  }
  nn::Model model(inputs, last);
  model.set_weights(testing::tensors_of(fixture["initial_weights"]));
  CHECK(model.count_params() == fixture["parameters"]["total"]);
  return model;
}

nn::Batch examples(const Json& data, const nn::Model& model) {
  nn::Batch batch{.targets = nn::one_hot(data["labels"], model.outputs()[0]->shape.back())};
  for (const auto& input : data["inputs"]) batch.inputs.push_back(tensor_of(input));
  return batch;
}

std::shared_ptr<nn::Optimizer> optimizer(const Json& settings) {
  if (settings["type"] == "Adam") return nn::Adam();
  return nn::SGD({.momentum = settings["momentum"], .nesterov = settings["nesterov"]});
}

void check_backward(const Json& fixture, const Json& block) {
  const Json& expected = block["expected"];
  const Json& tolerance = block["tolerance"];
  nn::Model model = build(fixture);
  const nn::Batch batch = examples(fixture, model);
  for (const auto& [name, values] : expected["outputs"].items()) {
    const auto step = std::ranges::find(model.steps(), name, &nn::Model::Step::name);
    CHECK(gap(nn::Model(model.inputs(), step->symbol).predict(batch.inputs), values) <=
          tolerance["outputs"]);
  }
  model.compile(nn::SGD(), nn::CategoricalCrossEntropy());
  const auto outputs = model.call(batch.inputs);
  const auto rows = nn::CategoricalCrossEntropy()(batch.targets[0], outputs[0]);
  CHECK(gap(rows.value(), expected["row_losses"]) <= tolerance["row_losses"]);
  const auto loss = model.loss(batch, outputs);
  CHECK(gap(loss.value(), expected["loss"]) <= tolerance["loss"]);
  for (const auto& [name, values] : expected["gradients"].items()) {
    CHECK(gap(nn::gradients(loss, {model.weight(name)})[0], values) <= tolerance["gradients"]);
  }
}

void check_training(const Json& fixture, const Json& run) {
  const Json& steps = run["expected"]["weights_after_step"];
  nn::Model model = build(fixture);
  model.compile(optimizer(run["optimizer"]), nn::CategoricalCrossEntropy(),
                {.metrics = {"accuracy"}});
  int step = 0;
  const auto compare = [&](auto&, auto&) {
    for (const auto& [name, values] : steps.items()) {
      CHECK(gap(model.weight(name).value(), values[step]) <=
            run["tolerance"]["weights_after_step"]);
    }
    ++step;
  };
  nn::FitOptions options{.epochs = run["epochs"],
                         .batch_size = run["batch_size"],
                         .shuffle = false,
                         .callbacks = {{.on_batch_end = compare}}};
  if (fixture.contains("validation"))
    options.validation_data = examples(fixture["validation"], model);
  const auto history = model.fit(examples(fixture, model), options);
  CHECK(step == 10);
  for (const auto& [name, values] : run["expected"].items()) {
    if (name != "weights_after_step") CHECK(gap(history[name], values) <= run["tolerance"][name]);
  }
}

}  // namespace

TEST_CASE("outputs, losses and gradients are Keras's") {
  const std::string name =
      GENERATE("dense_net", "large_logits", "shared_layer", "concatenate", "embedding");
  const Json fixture = testing::fixture(name);
  INFO(name);
  testing::on_every_simd_target(
      [&] { check_backward(fixture, fixture.value("backward", fixture)); });
}

TEST_CASE("ten Adam steps are Keras's") {
  const std::string name = GENERATE("shared_layer", "concatenate", "embedding");
  const Json fixture = testing::fixture(name);
  INFO(name);
  testing::on_every_simd_target([&] { check_training(fixture, fixture["training"]); });
}

TEST_CASE("each optimizer follows Keras, with validation") {
  const Json fixture = testing::fixture("optimizers");
  REQUIRE(fixture["runs"].size() == 4);
  for (const auto& [name, run] : fixture["runs"].items()) {
    INFO(name);
    check_training(fixture, run);
  }
}

TEST_CASE("Adam adds epsilon before correcting the bias") {
  const Json fixture = testing::fixture("adam_epsilon");
  const auto weight = nn::Variable::tracked(tensor_of(fixture["initial_value"]));
  const auto adam = nn::Adam();
  for (int step = 0; step < 10; ++step) {
    adam->apply({tensor_of(fixture["gradients"][step])}, {weight});
    CHECK(gap(weight.value(), fixture["expected"]["value_after_step"][step]) <=
          fixture["tolerance"]["value_after_step"]);
  }
}

TEST_CASE("the layers for sequences have Keras's weights, outputs and gradients") {
  const Json fixture = testing::fixture("sequence_layers");
  REQUIRE(fixture["cases"].size() == 21);
  for (const Json& one : fixture["cases"]) {
    INFO(one["layer"] << (one["masked"] ? ", masked" : ""));
    nn::Tensors values;
    nn::Symbols inputs;
    nn::Symbols sources;
    for (const Json& input : one["inputs"]) {
      const nn::Shape shape = values.emplace_back(tensor_of(input)).shape();
      const nn::Symbol x =
          inputs.emplace_back(nn::Input(nn::Shape(shape.begin() + 1, shape.end())));
      sources.push_back(one["masked"] && shape.size() == 3 ? nn::Masking()(x) : x);
    }
    const nn::Model model(inputs, nn::layer_from_json(one["layer"]).named("it")(sources));
    CHECK(model.weights().size() == one["weights"].size());
    for (const auto& [name, weight] : one["weights"].items())
      model.weight("it/" + name).assign(tensor_of(weight));
    testing::on_every_simd_target([&] {
      const nn::Variable output = model.call(values)[0];
      CHECK(gap(output.value(), tensor_of(one["output"])) < 1e-5);
      const nn::Variable total = sum(output * tensor_of(one["upstream"]));
      for (const auto& [name, expected] : one["gradients"].items())
        CHECK(gap(nn::gradients(total, {model.weight("it/" + name)})[0], expected) < 1e-4);
    });
  }
}
