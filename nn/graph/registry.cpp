#include "nn/graph/registry.hpp"

#include <cxxabi.h>

#include <nlohmann/json.hpp>

#include "nn/base/error.hpp"

namespace nn {
namespace {

struct Entry {
  const std::type_info* id;
  std::function<Handle<>()> make_default;
  LayerExample example;
};

std::map<std::string, Entry>& registry() {
  static std::map<std::string, Entry> entries;
  return entries;
}

const Entry& entry(const std::string& type) {
  if (!registry().contains(type)) {
    throw Error("no layer \"{:.100}\" is registered in this program{}", type,
                did_you_mean(type, registered_layers()));
  }
  return registry().at(type);
}

Fields::Describe describe(Layer& layer, std::string& type, bool& trainable) {
  return [&](Fields& fields) {
    fields("type", type);
    fields("name", layer.name);
    fields("trainable", trainable);
    layer.fields(fields);
  };
}

}  // namespace

bool register_layer(const std::string& type, const std::type_info& id,
                    std::function<Handle<>()> make_default, LayerExample example) {
  if (!registry().emplace(type, Entry{&id, std::move(make_default), std::move(example)}).second) {
    throw Error("two layers are registered as \"{}\"", type);
  }
  return true;
}

std::vector<std::string> registered_layers() { return names_in(registry()); }

const LayerExample& layer_example(const std::string& type) { return entry(type).example; }

std::string layer_type(const Layer& layer) {
  for (const auto& [type, registered] : registry()) {
    if (*registered.id == typeid(layer)) return type;
  }
  const std::unique_ptr<char, void (*)(void*)> demangled(
      abi::__cxa_demangle(typeid(layer).name(), nullptr, nullptr, nullptr), std::free);
  const std::string name = demangled ? demangled.get() : "Layer";
  return name.substr(name.rfind(':') + 1);
}

Handle<> layer_from_json(const Json& json, const std::string& path) {
  if (!json.is_object() || !json.contains("type") || !json["type"].is_string()) {
    throw Error("{} needs a \"type\", one of {}", path, join(registered_layers()));
  }
  auto type = json["type"].get<std::string>();
  Handle<> layer;
  try {
    layer = entry(type).make_default();
  } catch (const Error& error) {
    throw Error("{}.type: {}", path, error.what());
  }
  bool trainable = true;
  read_fields(json, describe(*layer, type, trainable), path);
  layer->set_trainable(trainable);
  return layer;
}

Json layer_to_json(Layer& layer) {
  std::string type = layer_type(layer);
  if (!registry().contains(type) || *entry(type).id != typeid(layer)) {
    throw Error("cannot save a {} layer: add nn::register_layer<{}>(\"{}\") to its file", type,
                type, type);
  }
  bool trainable = layer.trainable();
  return write_fields(describe(layer, type, trainable));
}

}  // namespace nn
