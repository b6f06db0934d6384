// Saving and loading a model. docs/formats.md describes the file.
#include <nlohmann/json.hpp>

#include "nn/base/error.hpp"
#include "nn/graph/graph.hpp"
#include "nn/graph/registry.hpp"
#include "nn/io/safetensors.hpp"

namespace nn {
namespace {

constexpr std::size_t most_steps = 10'000;

Symbols symbols_at(const Json& positions, const Symbols& made) {
  Symbols symbols;
  for (const Json& position : positions) {
    if (!position.is_number_unsigned() || position.get<std::size_t>() >= made.size()) {
      throw Error("a step uses one that does not come before it");
    }
    symbols.push_back(made[position.get<std::size_t>()]);
  }
  return symbols;
}

// In format 1 no masks travelled, and Dot paired the steps of two sequences.
Json upgraded(Json graph) {
  if (graph.contains("masks")) return graph;
  graph["masks"] = false;
  for (Json& layer : graph.at("layers")) {
    if (layer.at("type") == "Dot") layer["stepwise"] = true;
  }
  return graph;
}

Graph read_graph(const Json& graph, const std::map<std::string, Tensor>& values) {
  if (graph.at("steps").size() > most_steps) throw Error("the graph has over {} steps", most_steps);
  std::map<std::string, Handle<>> layers;
  for (const Json& json : graph.at("layers")) {
    const Handle<> layer = layer_from_json(json);
    layers[layer->name] = layer;
  }
  Symbols inputs;
  for (const Json& shape : graph.at("inputs")) {
    if (!std::ranges::all_of(shape, &Json::is_number_integer))
      throw Error("an input's shape is not a list of counts");
    inputs.push_back(Input(shape.get<Shape>()));
  }
  Symbols made = inputs;
  for (const Json& step : graph.at("steps")) {
    const auto layer = layers.find(step.at("layer").get<std::string>());
    if (layer == layers.end()) throw Error("a step uses a layer that is not listed");
    made.push_back(layer->second(symbols_at(step.at("inputs"), made)));
  }
  std::map<std::string, Variable> weights;
  for (const auto& [name, layer] : layers) {
    for (const auto& weight : layer->weights()) weights[name + "/" + weight.name] = weight.variable;
  }
  const auto named = [&](const std::string& name) {
    if (!weights.contains(name)) throw Error("no layer has the weight \"{:.100}\"", name);
    return weights[name];
  };
  const Json ties = graph.value("ties", Json::object());
  for (const auto& [name, first] : ties.items()) named(name).tie_to(named(first));
  for (const auto& [name, weight] : weights) {
    if (ties.contains(name)) continue;
    if (!values.contains(name)) throw Error("it has no F32 array named weights/{}", name);
    weight.assign(values.at(name));
  }
  if (graph.contains("trainable")) {
    for (const auto& [name, weight] : weights) weight.set_tracked(false);
    for (const std::string name : graph["trainable"]) named(name).set_tracked(true);
  }
  if (!graph.at("seed").is_number_integer()) throw Error("the seed is not a whole number");
  return {inputs, symbols_at(graph.at("outputs"), made), {.seed = graph["seed"].get<Index>()}};
}

}  // namespace

void store_tensor(Safetensors& file, const std::string& name, const Tensor& tensor) {
  file.keep.push_back(std::make_shared<const Tensor>(tensor));
  file.add(name, tensor.values(), tensor.shape());
}

Tensor stored_tensor(const Safetensors& file, const std::string& name) {
  return {file.array(name, "F32").shape, file.values<float>(name)};
}

Tensor shared_tensor(const Safetensors& file, const std::string& name) {
  return Tensor::view(file.array(name, "F32").shape, file.values<float>(name),
                      std::make_shared<const decltype(file.keep)>(file.keep));
}

void GraphState::store(Safetensors& file) const {
  file.metadata["graph"] = wiring;
  for (const auto& [name, value] : weights) store_tensor(file, "weights/" + name, value);
}

GraphState GraphState::read(const Safetensors& file) {
  constexpr std::string_view folder = "weights/";
  GraphState state{file.text("graph"), {}};
  for (const auto& [name, array] : file.arrays) {
    if (name.starts_with(folder) && array.dtype == "F32")
      state.weights[name.substr(folder.size())] = shared_tensor(file, name);
  }
  return state;
}

GraphState Graph::state() const {
  Json graph = {{"seed", seed_},
                {"layers", Json::array()},
                {"inputs", Json::array()},
                {"steps", Json::array()},
                {"outputs", output_steps_},
                {"masks", has_masks_},
                {"trainable", Json::array()}};
  for (const Step* step : first_uses()) {
    graph["layers"].push_back(layer_to_json(*step->symbol->layer));
    graph["layers"].back()["name"] = step->name;
  }
  for (const auto& [name, symbol, inputs] : steps_) {
    if (symbol->layer) {
      graph["steps"].push_back({{"layer", name}, {"inputs", inputs}});
    } else {
      graph["inputs"].push_back(Shape(symbol->shape.begin() + 1, symbol->shape.end()));
    }
  }
  for (const auto& [name, weight] : weights()) {
    if (weight.is_tracked()) graph["trainable"].push_back(name);
    for (const auto& other : named_weights()) {
      if (other.name != name && other.variable.same_as(weight)) graph["ties"][other.name] = name;
    }
  }
  return {graph.dump(), get_weights()};
}

Graph Graph::restore(const GraphState& state) {
  try {
    const Json json = upgraded(parse_json(state.wiring, "the graph"));
    Graph graph = read_graph(json, state.weights);
    graph.has_masks_ = json.at("masks");
    return graph;
  } catch (const Json::exception& error) {
    throw Error("its graph is damaged: {:.300}", error.what());
  }
}

Graph Graph::restore(const Safetensors& file) {
  try {
    GraphState state = GraphState::read(file);
    for (auto& [name, value] : state.weights) value.edit();  // Copies, which outlive the file.
    return restore(state);
  } catch (Error& error) {
    error.add_context("cannot load the model in " + file.source);
    throw;
  }
}

void Graph::save(const std::string& path) const {
  if (const auto name = spoiled_weight())
    throw Error("cannot save {}: the weight \"{}\" is not all finite numbers", path, *name);
  Safetensors contents;
  store(contents);
  OutputFile file(path);
  contents.write(file);
  file.commit();
}

}  // namespace nn
