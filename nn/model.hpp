// A graph of layers that can be trained, asked and saved.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "nn/callbacks.hpp"
#include "nn/dataset.hpp"
#include "nn/error.hpp"
#include "nn/losses.hpp"
#include "nn/optimizer.hpp"

namespace nn {

struct Safetensors;

struct ModelOptions {
  Index seed = 1;  ///< Decides the starting weights, the shuffling and the dropout.
};

struct CompileOptions {
  std::vector<std::string> metrics{};  ///< "accuracy", which is that of the first output.
  std::vector<float> loss_weights{};   ///< One for each output.
};

struct CallOptions {
  bool training = false;
  /// For dropout and sampling. Without it, each training call gets a new stream from the seed.
  std::optional<Random> random{};
};

struct FitOptions {
  Index epochs = 1;
  Index batch_size = 32;
  bool shuffle = true;
  double validation_split = 0;  ///< The share of the examples, from the end, to validate on.
  std::optional<Dataset> validation_data{};
  Tensor sample_weight{};
  std::vector<Callback> callbacks{};
  Progress resume{};  ///< Where a stopped `fit` had come to.
};

/// Thrown by `fit` when the loss is no longer a number, before the step that would spread that.
struct Diverged : Error {
  using Error::Error;
};

class Model {
 public:
  /// One application of a layer, or an input, in the order of computation.
  struct Step {
    std::string name;
    Symbol symbol;
    std::vector<std::size_t> inputs;  ///< Positions of earlier steps.
  };

  /// Names the layers, and draws those weights that have no values yet. Models made from the same
  /// layers share their weights.
  Model(Symbols inputs, Symbols outputs, ModelOptions options = {});

  const Symbols& inputs() const { return inputs_; }
  const Symbols& outputs() const { return outputs_; }
  const std::vector<Step>& steps() const { return steps_; }
  Handle<> get_layer(const std::string& name) const;

  /// Every weight, by "layer/weight", in the order of computation.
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

  /// Computes the outputs, ready for `gradients`: the start of a hand-written training loop.
  Variables call(const Tensors& inputs, const CallOptions& options = {}) const;

  /// The same, giving the value of every step.
  Variables trace(const Tensors& inputs, const CallOptions& options = {}) const;

  /// Sets the optimizer, and one loss for all outputs or a list with one for each.
  void compile(std::shared_ptr<Optimizer> optimizer, Loss loss, const CompileOptions& options = {});
  void compile(std::shared_ptr<Optimizer> optimizer, std::vector<Loss> losses,
               const CompileOptions& options = {});
  Optimizer& optimizer() const;

  /// The compiled loss of a batch, given the outputs for it.
  Variable loss(const Batch& batch, const Variables& outputs) const;

  History fit(const Tensors& inputs, const Tensors& targets, FitOptions options = {});
  History fit(const Dataset& data, const FitOptions& options = {});

  /// "loss", and the compiled metrics.
  std::map<std::string, double> evaluate(const Tensors& inputs, const Tensors& targets,
                                         Index batch_size = 32) const;
  std::map<std::string, double> evaluate(const Dataset& data, Index batch_size = 32) const;

  /// The output of a model that has one, or all outputs.
  Tensor predict(const Tensors& inputs, Index batch_size = 256) const;
  Tensors predict_all(const Tensors& inputs, Index batch_size = 256) const;

  /// The graph and the weights, as a safetensors file. Every layer must be registered.
  void save(const std::string& path) const;
  static Model load(const std::string& path);

  /// The same, for a file that holds other things too.
  void store(Safetensors& file) const;
  static Model restore(const Safetensors& file);

 private:
  // Names of the model's random streams. Those of the weights are the steps' positions.
  enum Stream : std::uint64_t { shuffling = 1ULL << 32, fitting, evaluating, calling };

  void name_steps();
  std::vector<const Step*> first_uses() const;
  Variable measure(const Batch& batch, const CallOptions& options, Progress& totals) const;
  void train_epoch(const Dataset& data, const FitOptions& options, Progress& progress);

  Symbols inputs_;
  Symbols outputs_;
  std::vector<Step> steps_;
  std::vector<std::size_t> output_steps_;
  Index seed_;
  mutable Index training_calls_ = 0;
  std::shared_ptr<Optimizer> optimizer_;
  std::vector<Loss> losses_;
  CompileOptions compiled_;
};

/// Puts a tensor into a file's contents without copying it, and reads one back.
void store_tensor(Safetensors& file, const std::string& name, const Tensor& tensor);
Tensor stored_tensor(const Safetensors& file, const std::string& name);

/// A model whose layers follow one another.
Model Sequential(const Symbol& input, const std::vector<Handle<>>& layers,
                 ModelOptions options = {});

}  // namespace nn
