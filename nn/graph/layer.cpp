#include "nn/graph/layer.hpp"

#include <algorithm>

#include "nn/base/error.hpp"

namespace nn {

void Layer::set_trainable(bool trainable) {
  trainable_ = trainable;
  for (const Weight& weight : weights_) weight.variable.set_tracked(trainable && weight.learned);
}

void Layer::set_weight(const std::string& weight, Tensor value) {
  const auto found = std::ranges::find(weights_, weight, &Weight::name);
  if (found == weights_.end()) {
    throw Error("the layer has no weight \"{}\"{}", weight,
                built_ ? "" : " until it is applied to an input");
  }
  found->variable.assign(std::move(value));
  found->initializer = nullptr;
}

Variable Layer::apply(const Variables& inputs, Context& context, const std::string& label) {
  const auto shapes = [&] {
    Shapes all;
    for (const Variable& input : inputs) all.push_back(input.shape());
    return all;
  };
  try {
    if (!built_) {
      weights_.clear();
      build(shapes());
      built_ = true;
    }
    return call(inputs, context);
  } catch (const Error& error) {
    std::vector<std::string> shown;
    for (const Shape& shape : shapes()) shown.push_back(to_string(shape));
    throw Error("layer \"{}\" cannot take {}: {}", label, join(shown, " and "), error.what());
  }
}

void Layer::initialize(const Random& random) {
  for (std::size_t i = 0; i < weights_.size(); ++i) {
    const Weight& weight = weights_[i];
    if (weight.initializer)
      set_weight(weight.name, weight.initializer(weight.variable.shape(), random.fork(i)));
  }
}

Variable Layer::add_weight(std::string weight, Shape shape, const std::string& initial) {
  return add_weight(std::move(weight), std::move(shape), initializer(initial));
}

Variable Layer::add_weight(std::string weight, Shape shape, Initializer initial, bool learned) {
  if (std::ranges::count(weights_, weight, &Weight::name) > 0)
    throw Error("it has two weights named \"{}\"", weight);
  if (std::ranges::any_of(shape, [](Index extent) { return extent < 1; })) {
    throw Error("the weight \"{}\" cannot have the shape {}", weight, to_string(shape));
  }
  Variable variable(Tensor::zeros(std::move(shape)));
  variable.set_tracked(learned && trainable_);
  weights_.push_back({std::move(weight), variable, std::move(initial), learned});
  return variable;
}

void expect_inputs(std::size_t expected, std::size_t given) {
  if (given != expected)
    throw Error("it takes {} input{}, not {}", expected, expected == 1 ? "" : "s", given);
}

}  // namespace nn
