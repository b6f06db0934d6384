// Layers wired together, with their weights: all of a Model but its training.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "nn/graph/symbol.hpp"

namespace nn {

struct Safetensors;

struct ModelOptions {
  Index seed = 1;  ///< Decides the starting weights, the shuffling and the dropout.
};

struct CallOptions {
  bool training = false;
  /// For dropout and sampling. Without it, each training call gets a new stream from the seed.
  std::optional<Random> random{};
};

/// A graph as a value: it never changes, and its layers need not be known to this program.
struct GraphState {
  std::string wiring;  ///< JSON.
  std::map<std::string, Tensor> weights;

  /// Neither copies the weights.
  void store(Safetensors& file) const;
  static GraphState read(const Safetensors& file);
};

class Graph {
 public:
  /// One application of a layer, or an input, in the order of computation.
  struct Step {
    std::string name;
    Symbol symbol;
    std::vector<std::size_t> inputs;  ///< Positions of earlier steps.
  };

  /// Names the layers, and draws those weights that have no values yet. Models made from the same
  /// layers share their weights.
  Graph(Symbols inputs, Symbols outputs, ModelOptions options = {});

  const Symbols& inputs() const& { return inputs_; }
  const Symbols& outputs() const& { return outputs_; }
  const std::vector<Step>& steps() const& { return steps_; }
  Symbols inputs() const&& { return inputs_; }
  Symbols outputs() const&& { return outputs_; }
  OneOrMany<Step> steps() const&& { return steps_; }
  Handle<> get_layer(const std::string& name) const;

  /// Every weight, by "layer/weight", in the order of computation. A tied one comes once.
  std::vector<std::pair<std::string, Variable>> weights() const;
  Variable weight(const std::string& name) const;
  Variables trainable_weights() const;
  Index count_params() const;

  /// A copy of the weights' values, and the way back, for some or all of them.
  std::map<std::string, Tensor> get_weights() const;
  void set_weights(const std::map<std::string, Tensor>& values) const;

  /// A table of the layers, their output shapes and their parameters.
  std::string summary() const;

  /// Uses this model as a layer of a larger one, which shares its weights.
  Symbol operator()(const Symbols& inputs) const;

  /// The same inside a layer's `call`.
  Variable operator()(const OneOrMany<Variable>& inputs, Context& context) const;

  /// Computes the outputs, ready for `gradients`: the start of a hand-written training loop.
  OneOrMany<Variable> call(const Tensors& inputs, const CallOptions& options = {}) const;

  /// The same, giving the value of every step.
  OneOrMany<Variable> trace(const Tensors& inputs, const CallOptions& options = {}) const;

  /// The graph and the weights, as a safetensors file. Every layer must be registered.
  void save(const std::string& path) const;

  /// The same for a file that holds other things too, and the way back.
  void store(Safetensors& file) const { state().store(file); }
  static Graph restore(const Safetensors& file);

  /// The same in memory. The weights are shared until either side changes them.
  GraphState state() const;
  static Graph restore(const GraphState& state);

 protected:
  // Names of the random streams. Those of the weights are the steps' positions.
  enum Stream : std::uint64_t { shuffling = 1ULL << 32, fitting, evaluating, calling };

  /// The name of a learned weight that holds infinity or NaN, if there is one.
  std::optional<std::string> spoiled_weight() const;

  Random stream(Stream name) const { return Random(seed_).fork(name); }

 private:
  void name_steps();
  void draw_weights() const;
  Variable checked_input(const Step& step, const Tensor& given) const;
  OneOrMany<Variable> run(Variables values, bool training, const Random& random) const;

  /// Every weight under each of its names.
  std::vector<Layer::Weight> named_weights() const;
  std::vector<const Step*> first_uses() const;

  Symbols inputs_;
  Symbols outputs_;
  std::vector<Step> steps_;
  std::vector<std::size_t> output_steps_;
  Index seed_;
  bool has_masks_ = true;  // A model of format 1 learned without them.
  mutable Index training_calls_ = 0;
};

/// Puts a tensor into a file's contents without copying it, and reads one back.
void store_tensor(Safetensors& file, const std::string& name, const Tensor& tensor);
Tensor stored_tensor(const Safetensors& file, const std::string& name);

/// The same as a view, which keeps alive all that the file does.
Tensor shared_tensor(const Safetensors& file, const std::string& name);

}  // namespace nn
