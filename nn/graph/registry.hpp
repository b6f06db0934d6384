// Layers by name, so that configs can ask for them and saved models can bring them back.
#pragma once

#include <functional>
#include <string>
#include <typeinfo>

#include "nn/graph/symbol.hpp"

namespace nn {

/// A way to try a layer, for `check_layer`: its settings as JSON, and the shape of one example of
/// each input.
struct LayerExample {
  std::string settings = "{}";
  Shapes inputs{{3, 4}};
  float offset = 0;            ///< Is added to the inputs, which lie around 0.
  bool keeps_padding = false;  ///< On purpose, as Flatten does.
};

bool register_layer(const std::string& type, const std::type_info& id,
                    std::function<Handle<>()> make_default, LayerExample example);

/// One line in the layer's own file: `const bool registered = nn::register_layer<Mine>("Mine");`
/// The class needs a default constructor, and declares its settings in `fields`.
template <class L>
bool register_layer(const std::string& type, LayerExample example = {}) {
  return register_layer(type, typeid(L), [] { return Handle<>(make<L>()); }, std::move(example));
}

std::vector<std::string> registered_layers();
const LayerExample& layer_example(const std::string& type);

/// A layer from `{"type": "Dense", "units": 2}`, with "name" and "trainable" if wanted. Errors give
/// their place as starting from `path`.
Handle<> layer_from_json(const Json& json, const std::string& path = "layer");
Json layer_to_json(Layer& layer);

}  // namespace nn
