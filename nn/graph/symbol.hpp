// Wiring layers together: `auto hidden = nn::Dense(2)(nn::Input(21));`
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "nn/graph/layer.hpp"

namespace nn {

struct GraphNode;

/// Stands for an input, or for a layer's output, while a graph is built.
using Symbol = std::shared_ptr<const GraphNode>;
using Symbols = OneOrMany<Symbol>;

struct GraphNode {
  Shape shape;                   ///< Starting with the batch, as 0.
  std::shared_ptr<Layer> layer;  ///< Null for an input.
  Symbols inputs;
};

/// An input whose examples each have this width, or this shape. An extent may be `any_length`.
Symbol Input(Index width);
Symbol Input(std::initializer_list<Index> shape);
Symbol Input(Shape shape);

/// No examples of a symbol's shape, with `length` for `any_length`.
Tensor empty_batch(Shape shape, Index length);

/// Applies a layer to symbols. A shape that does not fit is an error here, before any data.
Symbol connect(const std::shared_ptr<Layer>& layer, const Symbols& inputs);

/// A shared handle to a layer. Applying one handle twice shares the layer's weights.
template <class L = Layer>
struct Handle : std::shared_ptr<L> {
  Handle() = default;
  template <class Derived>
  Handle(std::shared_ptr<Derived> layer) : std::shared_ptr<L>(std::move(layer)) {}

  Symbol operator()(const Symbols& inputs) const { return connect(*this, inputs); }

  /// Inside another layer's `call`, which thereby holds this one.
  Variable operator()(const OneOrMany<Variable>& inputs, Context& context) const {
    return (*this)->apply(inputs, context);
  }

  Handle named(const std::string& name) const {
    (*this)->name = name;
    return *this;
  }
};

/// Makes a layer of your own: `nn::make<Mine>(arguments...)(x)`.
template <class L, class... Arguments>
Handle<L> make(Arguments&&... arguments) {
  return std::make_shared<L>(std::forward<Arguments>(arguments)...);
}

}  // namespace nn
