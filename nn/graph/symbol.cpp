#include "nn/graph/symbol.hpp"

#include <algorithm>

#include "nn/base/error.hpp"
#include "nn/graph/registry.hpp"

namespace nn {

Symbol Input(Index width) { return Input(Shape{width}); }
Symbol Input(std::initializer_list<Index> shape) { return Input(Shape(shape)); }

Symbol Input(Shape shape) {
  const bool is_empty = std::ranges::any_of(shape, [](Index extent) { return extent < 1; });
  shape.insert(shape.begin(), 0);
  if (is_empty) throw Error("an input cannot have the shape {}", to_string(shape));
  return std::make_shared<GraphNode>(GraphNode{Tensor::zeros(shape).shape(), nullptr, {}});
}

Symbol connect(const std::shared_ptr<Layer>& layer, const Symbols& inputs) {
  const std::string label = layer->name.empty() ? layer_type(*layer) : layer->name;
  Variables empty_batches;
  for (const Symbol& input : inputs) {
    if (!input) throw Error("layer \"{}\" was given an empty symbol", label);
    empty_batches.emplace_back(Tensor::zeros(input->shape));
  }
  if (inputs.empty()) throw Error("layer \"{}\" was given no input", label);
  const NoGradients pause;
  Context context;
  const Shape shape = layer->apply(empty_batches, context, label).shape();
  if (shape.empty() || shape[0] != 0) {
    throw Error("layer \"{}\" must keep the batch as its first axis, but turns {} into {}", label,
                to_string(inputs[0]->shape), to_string(shape));
  }
  return std::make_shared<GraphNode>(GraphNode{shape, layer, inputs});
}

}  // namespace nn
