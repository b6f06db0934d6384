#include "nn/graph/checks.hpp"

#include <nlohmann/json.hpp>

#include "nn/base/error.hpp"
#include "nn/graph/graph.hpp"
#include "nn/graph/registry.hpp"
#include "nn/io/safetensors.hpp"

namespace nn {
namespace {

// Central differences in float32: a smaller step would drown in rounding.
constexpr float nudge = 1.0F / 256;
constexpr double tolerance = 2e-3;

void check_sources(const std::function<Variable()>& compute, const Variables& sources) {
  // Uneven weights, so that errors in different outputs cannot cancel.
  const Tensor mix = random_uniform(compute().shape(), Random(1), 0.5F, 1.5F);
  const auto total = [&] {
    const Tensor output = compute().value();
    return std::inner_product(output.values().begin(), output.values().end(), mix.values().begin(),
                              0.0, std::plus<>(), std::multiplies<double>());
  };
  const auto claimed = gradients(sum(compute() * mix), sources);
  for (std::size_t source = 0; source < sources.size(); ++source) {
    for (Index i = 0; i < claimed[source].size(); ++i) {
      const float original = sources[source].value().values()[i];
      sources[source].edit()[i] = original + nudge;
      const double above = total();
      sources[source].edit()[i] = original - nudge;
      const double measured = (above - total()) / (2 * nudge);
      sources[source].edit()[i] = original;
      const double gradient = claimed[source].values()[i];
      const bool agrees =
          std::abs(gradient - measured) <= tolerance * std::max(1.0, std::abs(measured));
      if (!agrees) {
        throw Error(
            "the gradient of element {} of input {} is {:.6g}, but finite differences give {:.6g}",
            i, source, gradient, measured);
      }
    }
  }
}

void expect_close(const Variable& a, const Variable& b, std::string_view complaint) {
  const bool close = a.shape() == b.shape() &&
                     max(reshape(abs(a.value() - b.value()), {-1}), 0).value().item() <= 1e-5F;
  if (!close) throw Error("{}", complaint);
}

// The last step of each sequence is padding, and holds one thing and then another.
void check_padding(Layer& layer, const Tensors& inputs) {
  const auto has_steps = [](const Tensor& x) { return x.rank() == 3 && x.shape()[1] > 1; };
  const auto output_with = [&](float filler) {
    Variables padded;
    for (const Tensor& input : inputs) {
      padded.emplace_back(input);
      if (!has_steps(input)) continue;
      Tensor mask = Tensor::full({input.shape()[0], input.shape()[1]}, 1);
      for (Index row = 1; row <= mask.rows(); ++row) mask.edit()[row * mask.columns() - 1] = 0;
      padded.back() = where(aligned_with(mask, input), input, filler).with_mask(mask);
    }
    Context context;
    const Variable output = layer.apply(padded, context);
    return output.has_mask() ? where(aligned_with(output.mask(), output), output, 0) : output;
  };
  expect_close(output_with(3), output_with(-2), "its output depends on what the padding holds");

  Variables shorter;
  for (const Tensor& input : inputs)
    shorter.push_back(has_steps(input) ? slice(input, 1, 0, input.shape()[1] - 1) : input);
  const Variable padded = output_with(0);
  Variable plain;
  try {
    Context context;
    plain = layer.apply(shorter, context);
  } catch (const Error&) {
    return;  // It takes only one length.
  }
  const auto over_steps = [&](const Variable& y) { return padded.has_mask() ? sum(y, 1) : y; };
  if (over_steps(plain).shape() == over_steps(padded).shape())
    expect_close(over_steps(plain), over_steps(padded),
                 "its output depends on how much padding there is");
}

void check_saving(const Graph& model, const Tensors& inputs) {
  for (const bool training : {false, true}) {
    Safetensors file;
    model.store(file);
    const Graph loaded = Graph::restore(file);
    expect_close(model.call(inputs, {training, Random(1)})[0],
                 loaded.call(inputs, {training, Random(1)})[0],
                 "it changes when saved and loaded: does `fields` have all its settings?");
  }
}

void check_model(const Graph& model, const LayerExample& example, const Random& random) {
  constexpr Index batch = 5;
  Tensors inputs;
  Tensors one_hots;
  Tensors dense_one_hots;
  for (const Symbol& input : model.inputs()) {
    Shape shape = empty_batch(input->shape, 4).shape();
    shape[0] = batch;
    // Evenly spaced and none near zero, so that no nudge crosses the kink of a relu or a maximum.
    Tensor values = Tensor::uninitialized(shape);
    const Index middle = values.size() / 2;
    const auto order = random.fork(inputs.size()).permutation(values.size());
    std::ranges::transform(order, values.edit().begin(), [&](Index i) {
      return (static_cast<float>(i - middle) + 0.5F) / 32 + example.offset;
    });
    inputs.push_back(values);
    one_hots.push_back(one_hot(argmax(values), values.columns()).reshaped(shape));
    dense_one_hots.emplace_back(shape, one_hots.back().values());
  }
  const Variable output = model.call(inputs)[0];
  Shape promised = model.outputs()[0]->shape;
  promised[0] = batch;
  for (std::size_t i = 0; i < std::min(promised.size(), output.shape().size()); ++i) {
    if (promised[i] == any_length) promised[i] = output.shape()[i];
  }
  if (output.shape() != promised)
    throw Error("its output has the shape {}, not {}", to_string(output.shape()),
                to_string(promised));

  Tensors first_example;
  for (const Tensor& input : inputs) first_example.push_back(slice(input, 0, 0, 1).value());
  expect_close(slice(output, 0, 0, 1), model.call(first_example)[0],
               "an example's output depends on the rest of its batch");
  if (example.offset == 0)
    expect_close(model.call(one_hots)[0], model.call(dense_one_hots)[0],
                 "one-hots and their dense form give different outputs");
  if (!example.keeps_padding) check_padding(*model.outputs()[0]->layer, inputs);
  check_saving(model, inputs);

  Variables tracked;
  for (const Tensor& input : inputs) tracked.push_back(Variable::tracked(input));
  Variables sources = tracked;
  for (const Variable& weight : model.trainable_weights()) sources.push_back(weight);
  check_sources(
      [&] {
        Context context{true, random};
        return model.outputs()[0]->layer->apply(tracked, context);
      },
      sources);
}

}  // namespace

void check_gradients(const std::function<Variable(const Variables&)>& function,
                     const std::vector<Tensor>& inputs) {
  Variables sources;
  for (const Tensor& input : inputs) sources.push_back(Variable::tracked(input));
  check_sources([&] { return function(sources); }, sources);
}

void check_layer(const std::string& type) {
  Json settings = parse_json(layer_example(type).settings, "the example of " + type);
  settings["type"] = type;
  check_layer(layer_from_json(settings, "the example of " + type));
}

void check_layer(const Handle<>& layer) {
  const std::string type = layer_type(*layer);
  try {
    Symbols inputs;
    for (const Shape& shape : layer_example(type).inputs) inputs.push_back(Input(shape));
    const Graph model(inputs, layer(inputs));
    // Weights that start at zero would hide wrong gradients.
    Random random(1);
    for (const Variable& weight : model.trainable_weights())
      weight.assign(random_normal(weight.shape(), Random(random.bits()), 0.5F));
    check_model(model, layer_example(type), random);
  } catch (const Error& error) {
    throw Error("the layer {} fails its check: {}", type, error.what());
  }
}

}  // namespace nn
