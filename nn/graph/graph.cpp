#include "nn/graph/graph.hpp"

#include <atomic>
#include <set>

#include "nn/base/error.hpp"
#include "nn/cpu/kernels.hpp"

namespace nn {
namespace {

std::vector<Layer::Weight> distinct(const std::vector<Layer::Weight>& weights) {
  std::vector<Layer::Weight> firsts;
  for (const auto& weight : weights) {
    const auto is_same = [&](const Layer::Weight& other) {
      return other.variable.same_as(weight.variable);
    };
    if (std::ranges::none_of(firsts, is_same)) firsts.push_back(weight);
  }
  return firsts;
}

Index parameters(const std::vector<Layer::Weight>& weights) {
  Index count = 0;
  for (const auto& weight : distinct(weights))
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
  draw_weights();
}

// Two models of one shape and seed draw the same numbers. If both are parts of this one, and have
// not been trained, the later draws again, or the two would stay alike for ever.
void Graph::draw_weights() const {
  std::map<std::uint64_t, Variable> drawn;
  for (const Step* step : first_uses()) {
    const auto& weights = step->symbol->layer->weights();
    for (std::size_t i = 0; i < weights.size(); ++i) {
      const Variable& weight = weights[i].variable;
      if (weight.origin() == Variable::given) continue;
      const auto [first, is_new] = drawn.try_emplace(weight.origin(), weight);
      if (weight.origin() != Variable::undrawn && first->second.same_as(weight)) continue;
      Random random = Random(seed_).fork(step - steps_.data()).fork(i);
      while (drawn.contains(random.at(0))) random = random.fork(1);
      weight.assign(weights[i].initializer(weight.shape(), random));
      weight.set_origin(random.at(0));
      drawn.emplace(weight.origin(), weight);
    }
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
    if (!step.name.empty()) continue;
    step.name = names[layer] =
        free_name(layer ? layer_type(*layer) : "Input",
                  [&](const std::string& name) { return taken.contains(name); });
    taken.insert(step.name);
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

std::vector<Layer::Weight> Graph::named_weights() const {
  std::vector<Layer::Weight> all;
  for (const Step* step : first_uses()) {
    for (const auto& weight : step->symbol->layer->weights())
      all.push_back({step->name + "/" + weight.name, weight.variable, {}, weight.learned});
  }
  return all;
}

std::vector<std::pair<std::string, Variable>> Graph::weights() const {
  std::vector<std::pair<std::string, Variable>> all;
  for (const auto& weight : distinct(named_weights()))
    all.emplace_back(weight.name, weight.variable);
  return all;
}

Variable Graph::weight(const std::string& name) const {
  for (const auto& weight : named_weights()) {
    if (weight.name == name) return weight.variable;
  }
  throw Error("the model has no weight \"{}\"{}", name, did_you_mean(name, names_in(weights())));
}

Variables Graph::trainable_weights() const {
  Variables all;
  for (const Step& step : steps_) {
    if (!step.symbol->layer) continue;
    for (const auto& weight : step.symbol->layer->weights()) {
      const auto is_same = [&](const Variable& other) { return other.same_as(weight.variable); };
      if (weight.variable.is_tracked() && std::ranges::none_of(all, is_same))
        all.push_back(weight.variable);
    }
  }
  return all;
}

Index Graph::count_params() const { return parameters(named_weights()); }

std::optional<std::string> Graph::spoiled_weight() const {
  for (const auto& weight : named_weights()) {
    if (weight.learned && !kernels::all_finite(weight.variable.value().values()))
      return weight.name;
  }
  return std::nullopt;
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
                  repeated ? "shared" : with_commas(layer ? parameters(layer->weights()) : 0));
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

Variable Graph::operator()(const OneOrMany<Variable>& inputs, Context& context) const {
  expect_inputs(inputs_.size(), inputs.size());
  if (outputs_.size() != 1) throw Error("a model used as a layer must have one output");
  return run(inputs, context.training, Random(context.random.bits()))[output_steps_[0]];
}

Variable Graph::checked_input(const Step& step, const Tensor& given) const {
  const Shape& shape = step.symbol->shape;
  if (given.rank() == 1 && shape == Shape{0, 1}) return given.reshaped({-1, 1});
  const auto fits = [](Index extent, Index wanted) {
    return wanted == any_length ? extent > 0 : extent == wanted;
  };
  if (given.rank() == 0 || !std::equal(given.shape().begin() + 1, given.shape().end(),
                                       shape.begin() + 1, shape.end(), fits)) {
    throw Error("the model's \"{}\" expects the shape {}, but got {}", step.name, to_string(shape),
                to_string(given.shape()));
  }
  // In a sequence of one-hots, an id of -1 is padding.
  if (!has_masks_ || !given.entries() || given.rank() < 3) return given;
  return Variable(given).with_mask(
      padding_mask(given).reshaped({given.shape().begin(), given.shape().end() - 1}));
}

// `values` starts with the inputs, and gains the value of each further step.
OneOrMany<Variable> Graph::run(Variables values, bool training, const Random& random) const {
  Variables sources;
  values.reserve(steps_.size());
  for (const auto& [name, symbol, positions] : std::span(steps_).subspan(inputs_.size())) {
    sources.clear();
    for (const std::size_t position : positions) sources.push_back(values[position]);
    Context own{training, random.fork(values.size())};
    const Variable value = symbol->layer->apply(sources, own, name);
    values.push_back(has_masks_ ? value : value.with_mask({}));
  }
  return values;
}

OneOrMany<Variable> Graph::trace(const Tensors& inputs, const CallOptions& options) const {
  if (inputs.size() != inputs_.size())
    throw Error("the model takes {} inputs, not {}", inputs_.size(), inputs.size());
  Random random = options.random.value_or(stream(calling));
  if (options.training && !options.random) random = random.fork(std::atomic_ref(training_calls_)++);
  Variables values;
  for (std::size_t i = 0; i < inputs.size(); ++i)
    values.push_back(checked_input(steps_[i], inputs[i]));
  return run(std::move(values), options.training, random);
}

OneOrMany<Variable> Graph::call(const Tensors& inputs, const CallOptions& options) const {
  const auto values = trace(inputs, options);
  Variables outputs;
  for (const std::size_t position : output_steps_) outputs.push_back(values[position]);
  return outputs;
}

}  // namespace nn
