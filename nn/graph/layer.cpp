#include "nn/graph/layer.hpp"

#include <locale>
#include <ranges>
#include <utility>

#include "nn/base/error.hpp"
#include "nn/graph/parts.hpp"

namespace nn {
namespace {

// The layer whose `build` or `call` this thread is in.
thread_local Layer* running = nullptr;
thread_local bool has_asked_for_padding = false;  // In the `call` that has just ended.

class Running {
 public:
  explicit Running(Layer* layer) : outer(std::exchange(running, layer)) {}
  ~Running() { running = outer; }
  Running(const Running&) = delete;
  Running& operator=(const Running&) = delete;

  Layer* const outer;
};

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

}  // namespace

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
}

Tensor Layer::compute_mask(const Variables& inputs, const Variable& output) const {
  const auto padded = std::ranges::find_if(inputs, &Variable::has_padding);
  if (padded == inputs.end() || output.padding() == Padding::known) return output.mask();
  if (!has_asked_for_padding)
    throw Error(
        "its input has padding, and its ops lose track of that: leave it out with padding_mask, or "
        "give the output its mask with with_mask or without_mask");
  const Tensor mask = padded->mask();
  const bool has_steps =
      output.value().rank() > mask.rank() && starts_with(output.shape(), mask.shape());
  return has_steps && !output.has_mask() ? mask : output.mask();
}

Variable Layer::masked_call(const Variables& inputs, Context context) {
  const Running now(this);
  Variables own;  // Each layer answers only for the masks that it is given.
  for (const Variable& x : inputs)
    own.push_back(x.with_mask(x.mask(), x.has_mask() ? Padding::known : Padding::unknown));
  const Index calls = padding_mask_calls();
  const Variable output = call(own, context);
  has_asked_for_padding = padding_mask_calls() > calls;
  return output.with_mask(compute_mask(own, output));
}

Variable Layer::apply(const Variables& inputs, Context& context, const std::string& label,
                      const Shapes& shapes) {
  const auto input_shapes = [&] {
    Shapes all = shapes;
    for (std::size_t i = all.size(); i < inputs.size(); ++i) all.push_back(inputs[i].shape());
    return all;
  };
  const Running now(this);
  Layer* const outer = now.outer;
  try {
    if (!built_) {
      weights_.clear();
      inner_names_.clear();
      build(input_shapes());
      if (outer != nullptr && outer->built_ && !weights_.empty())
        throw Error(
            "it was not applied when the layer that holds it first ran, so no model has its "
            "weights");
    }
    // Each use of a held layer gets random numbers of its own.
    const Random random = outer == nullptr ? context.random : Random(context.random.bits());
    const Index size = built_ && outer == nullptr ? part_size(inputs) : 0;
    if (size > 0 && size < inputs[0].shape()[0]) {
      Variables read;
      for (const Weight& weight : weights_) {
        const auto is_same = [&](const Variable& other) { return other.same_as(weight.variable); };
        if (std::ranges::none_of(read, is_same)) read.push_back(weight.variable);
      }
      return in_parts(inputs, read, size, [&](const Variables& some, Index part) {
        return masked_call(some, {context.training, random.fork(part)});
      });
    }
    const Variable output = masked_call(inputs, {context.training, random});
    if (!built_) built_ = true;  // Threads may share a layer that is.
    if (outer != nullptr && !outer->built_) outer->adopt(*this);
    const bool was_lost = std::ranges::count(inputs, Padding::lost, &Variable::padding) > 0;
    return was_lost ? output.with_mask(output.mask(), Padding::lost) : output;
  } catch (const Error& error) {
    std::vector<std::string> shown;
    for (const Shape& shape : input_shapes()) shown.push_back(to_string(shape));
    throw Error("layer \"{}\" cannot take {}: {}",
                !label.empty()  ? label
                : !name.empty() ? name
                                : layer_type(*this),
                join(shown, " and "), error.what());
  }
}

void Layer::adopt(const Layer& inner) {
  const auto is_taken = [&](const std::string& other) {
    return std::ranges::count(inner_names_ | std::views::values, other) > 0;
  };
  if (!inner_names_.contains(&inner)) {
    if (is_taken(inner.name))
      throw Error("the layer that holds it has two named \"{}\"", inner.name);
    inner_names_.emplace(&inner,
                         inner.name.empty() ? free_name(layer_type(inner), is_taken) : inner.name);
  }
  for (Weight weight : inner.weights_) {
    weight.name = inner_names_[&inner] + "/" + weight.name;
    if (std::ranges::count(weights_, weight.name, &Weight::name) > 0) continue;
    if (!trainable_) weight.variable.set_tracked(false);
    weights_.push_back(std::move(weight));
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
  variable.set_origin(Variable::undrawn);
  weights_.push_back({std::move(weight), variable, std::move(initial), learned});
  if (running != nullptr && running != this && !running->built_)
    running->adopt(*this);  // Its holder called `build` itself.
  return variable;
}

std::string free_name(const std::string& type,
                      const std::function<bool(const std::string&)>& taken) {
  std::string name = snake_case(type);
  for (int number = 1; taken(name); ++number) name = fmt::format("{}_{}", snake_case(type), number);
  return name;
}

const Shape& sequence(const Shape& shape) {
  if (shape.size() != 3) throw Error("it expects the shape (None, steps, width)");
  return shape;
}

void expect_inputs(std::size_t expected, std::size_t given) {
  if (given != expected)
    throw Error("it takes {} input{}, not {}", expected, expected == 1 ? "" : "s", given);
}

}  // namespace nn
