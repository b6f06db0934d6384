#include "nn/graph/graph.hpp"

#include <algorithm>
#include <atomic>
#include <locale>
#include <set>

#include "nn/base/error.hpp"
#include "nn/graph/registry.hpp"

namespace nn {
namespace {

// "GlobalAveragePooling1D" to "global_average_pooling1d", as in Keras.
std::string snake_case(const std::string& type) {
  std::string name;
  const std::locale& ascii = std::locale::classic();
  char previous = 0;
  for (const char letter : type) {
    if (std::isupper(letter, ascii) && std::islower(previous, ascii)) name += '_';
    name += std::tolower(letter, ascii);
    previous = letter;
  }
  return name;
}

Index parameters(const Layer& layer) {
  Index count = 0;
  for (const auto& weight : layer.weights())
    count += weight.learned ? weight.variable.value().size() : 0;
  return count;
}

}  // namespace

Graph::Graph(Symbols inputs, Symbols outputs, ModelOptions options)
    : inputs_(std::move(inputs)), outputs_(std::move(outputs)), seed_(options.seed) {
  if (inputs_.empty() || outputs_.empty() ||
      std::ranges::count(inputs_, nullptr) + std::ranges::count(outputs_, nullptr) > 0) {
    throw Error("a model needs inputs and outputs");
  }
  std::map<Symbol, std::size_t> positions;
  for (const Symbol& input : inputs_) {
    if (!positions.emplace(input, steps_.size()).second)
      throw Error("the model lists an input twice");
    // A model may start in the middle of a graph; what lies before is not part of it.
    steps_.push_back({"", std::make_shared<GraphNode>(GraphNode{input->shape, nullptr, {}}), {}});
  }
  const std::function<std::size_t(const Symbol&)> place = [&](const Symbol& symbol) {
    if (positions.contains(symbol)) return positions[symbol];
    if (!symbol->layer) {
      throw Error("the outputs depend on an Input of shape {} that is not among the model's inputs",
                  to_string(symbol->shape));
    }
    Step step{"", symbol, {}};
    for (const Symbol& input : symbol->inputs) step.inputs.push_back(place(input));
    steps_.push_back(std::move(step));
    return positions[symbol] = steps_.size() - 1;
  };
  for (const Symbol& output : outputs_) output_steps_.push_back(place(output));
  name_steps();
  for (const Step* step : first_uses()) {
    step->symbol->layer->initialize(Random(seed_).fork(step - steps_.data()));
  }
}

void Graph::name_steps() {
  std::set<std::string> taken;
  for (const Step* step : first_uses()) {
    const std::string& given = step->symbol->layer->name;
    if (!given.empty() && !taken.insert(given).second)
      throw Error("two layers are named \"{}\"", given);
    if (given.find('/') != std::string::npos)
      throw Error("a layer's name cannot hold a slash: \"{}\"", given);
  }
  std::map<const Layer*, std::string> names;
  for (Step& step : steps_) {
    const Layer* layer = step.symbol->layer.get();
    if (layer) step.name = layer->name.empty() ? names[layer] : layer->name;
    const std::string stem = layer ? snake_case(layer_type(*layer)) : "input";
    for (int number = 0; step.name.empty(); ++number) {
      const std::string name = number == 0 ? stem : fmt::format("{}_{}", stem, number);
      if (taken.insert(name).second) step.name = names[layer] = name;
    }
  }
}

std::vector<const Graph::Step*> Graph::first_uses() const {
  std::vector<const Step*> firsts;
  for (const Step& step : steps_) {
    const auto same = [&](const Step* other) { return other->symbol->layer == step.symbol->layer; };
    if (step.symbol->layer && std::ranges::none_of(firsts, same)) firsts.push_back(&step);
  }
  return firsts;
}

Handle<> Graph::get_layer(const std::string& name) const {
  std::vector<std::string> names;
  for (const Step* step : first_uses()) {
    if (step->name == name) return step->symbol->layer;
    names.push_back(step->name);
  }
  throw Error("the model has no layer \"{}\"{}", name, did_you_mean(name, names));
}

std::vector<std::pair<std::string, Variable>> Graph::weights() const {
  std::vector<std::pair<std::string, Variable>> all;
  for (const Step* step : first_uses()) {
    for (const auto& weight : step->symbol->layer->weights())
      all.emplace_back(step->name + "/" + weight.name, weight.variable);
  }
  return all;
}

Variable Graph::weight(const std::string& name) const {
  for (const auto& [key, variable] : weights()) {
    if (key == name) return variable;
  }
  throw Error("the model has no weight \"{}\"{}", name, did_you_mean(name, names_in(weights())));
}

Variables Graph::trainable_weights() const {
  Variables all;
  for (const Step* step : first_uses()) {
    for (const auto& weight : step->symbol->layer->weights()) {
      if (weight.variable.is_tracked()) all.push_back(weight.variable);
    }
  }
  return all;
}

Index Graph::count_params() const {
  Index count = 0;
  for (const Step* step : first_uses()) count += parameters(*step->symbol->layer);
  return count;
}

std::map<std::string, Tensor> Graph::get_weights() const {
  std::map<std::string, Tensor> values;
  for (const auto& [name, variable] : weights()) values[name] = variable.value();
  return values;
}

void Graph::set_weights(const std::map<std::string, Tensor>& values) const {
  for (const auto& [name, value] : values) {
    if (const Shape shape = weight(name).shape(); shape != value.shape()) {
      throw Error("the weight \"{}\" has the shape {}, not {}", name, to_string(shape),
                  to_string(value.shape()));
    }
  }
  for (const auto& [name, value] : values) weight(name).assign(value);
}

std::string Graph::summary() const {
  const auto firsts = first_uses();
  const auto line = [](const std::string& layer, const std::string& shape,
                       const std::string& count) {
    return fmt::format("{:<39} {:<20} {:>13}\n", layer, shape, count);
  };
  std::string table = line("Layer (type)", "Output shape", "Parameters");
  for (const Step& step : steps_) {
    const auto& layer = step.symbol->layer;
    const bool repeated = layer && std::ranges::count(firsts, &step) == 0;
    table += line(fmt::format("{} ({})", step.name, layer ? layer_type(*layer) : "Input"),
                  to_string(step.symbol->shape),
                  repeated ? "shared" : with_commas(layer ? parameters(*layer) : 0));
  }
  Index trainable = 0;
  for (const Variable& weight : trainable_weights()) trainable += weight.value().size();
  table += line("Total", "", with_commas(count_params()));
  return trainable == count_params() ? table
                                     : table + line("Trainable", "", with_commas(trainable));
}

Symbol Graph::operator()(const Symbols& inputs) const {
  if (inputs.size() != inputs_.size() || outputs_.size() != 1) {
    throw Error("a model used as a layer needs its {} inputs and must have one output",
                inputs_.size());
  }
  Symbols made = inputs;
  for (const Step& step : steps_) {
    if (!step.symbol->layer) continue;
    Symbols sources;
    for (const std::size_t input : step.inputs) sources.push_back(made[input]);
    made.push_back(connect(step.symbol->layer, sources));
  }
  return made[output_steps_[0]];
}

Variables Graph::trace(const Tensors& inputs, const CallOptions& options) const {
  if (inputs.size() != inputs_.size())
    throw Error("the model takes {} inputs, not {}", inputs_.size(), inputs.size());
  Random random = options.random.value_or(stream(calling));
  if (options.training && !options.random) random = random.fork(std::atomic_ref(training_calls_)++);
  Variables values;
  Variables sources;
  values.reserve(steps_.size());
  for (const auto& [name, symbol, positions] : steps_) {
    if (symbol->layer) {
      sources.clear();
      for (const std::size_t position : positions) sources.push_back(values[position]);
      Context own{options.training, random.fork(values.size())};
      values.push_back(symbol->layer->apply(sources, own, name));
      continue;
    }
    const Tensor& given = inputs[values.size()];
    if (given.rank() == 1 && symbol->shape == Shape{0, 1}) {
      values.emplace_back(given.reshaped({-1, 1}));
    } else if (given.rank() > 0 && std::equal(given.shape().begin() + 1, given.shape().end(),
                                              symbol->shape.begin() + 1, symbol->shape.end())) {
      values.emplace_back(given);
    } else {
      throw Error("the model's \"{}\" expects the shape {}, but got {}", name,
                  to_string(symbol->shape), to_string(given.shape()));
    }
  }
  return values;
}

Variables Graph::call(const Tensors& inputs, const CallOptions& options) const {
  const Variables values = trace(inputs, options);
  Variables outputs;
  for (const std::size_t position : output_steps_) outputs.push_back(values[position]);
  return outputs;
}

}  // namespace nn
