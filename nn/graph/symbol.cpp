#include "nn/graph/symbol.hpp"

#include "nn/base/error.hpp"

namespace nn {

Tensor empty_batch(Shape shape, Index length) {
  std::ranges::replace(shape, any_length, length);
  return Tensor::zeros(std::move(shape));
}

Symbol Input(Index width) { return Input(Shape{width}); }
Symbol Input(std::initializer_list<Index> shape) { return Input(Shape(shape)); }

Symbol Input(Shape shape) {
  const bool is_empty =
      std::ranges::any_of(shape, [](Index extent) { return extent < 1 && extent != any_length; });
  shape.insert(shape.begin(), 0);
  if (is_empty) throw Error("an input cannot have the shape {}", to_string(shape));
  empty_batch(shape, 1);  // It throws if the shape is too large.
  return std::make_shared<GraphNode>(GraphNode{shape, nullptr, {}});
}

Symbol connect(const std::shared_ptr<Layer>& layer, const Symbols& inputs) {
  const std::string label = layer->name.empty() ? layer_type(*layer) : layer->name;
  if (inputs.empty()) throw Error("layer \"{}\" was given no input", label);
  Shapes shapes;
  bool varies = false;
  for (const Symbol& input : inputs) {
    if (!input) throw Error("layer \"{}\" was given an empty symbol", label);
    shapes.push_back(input->shape);
    varies = varies || std::ranges::count(input->shape, any_length) > 0;
  }
  const auto output_at = [&](Index length) {
    Variables batches;
    for (const Shape& shape : shapes) batches.emplace_back(empty_batch(shape, length));
    const NoGradients pause;
    Context context;
    return layer->apply(batches, context, label, shapes).shape();
  };
  // An axis of the output may have any length if it differs between two trials.
  Shape shape = output_at(16);
  const Shape other = varies ? output_at(17) : shape;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (axis >= other.size() || shape[axis] != other[axis]) shape[axis] = any_length;
  }
  if (shape.empty() || shape[0] != 0) {
    throw Error("layer \"{}\" must keep the batch as its first axis, but turns {} into {}", label,
                to_string(inputs[0]->shape), to_string(shape));
  }
  if (std::ranges::count(shape, 0) > 1)
    throw Error("layer \"{}\" mixes the examples of a batch: it turns {} into {}", label,
                to_string(inputs[0]->shape), to_string(shape));
  return std::make_shared<GraphNode>(GraphNode{shape, layer, inputs});
}

}  // namespace nn
