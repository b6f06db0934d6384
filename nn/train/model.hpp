// A graph of layers that can be trained and asked: Keras's Model.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "nn/base/error.hpp"
#include "nn/graph/graph.hpp"
#include "nn/train/callbacks.hpp"
#include "nn/train/dataset.hpp"
#include "nn/train/metrics.hpp"
#include "nn/train/optimizers.hpp"

namespace nn {

struct CompileOptions {
  std::vector<Metric> metrics{};      ///< Of the first output, such as "accuracy".
  std::vector<float> loss_weights{};  ///< One for each output.
};

struct FitOptions {
  Index epochs = 1;
  Index batch_size = 32;
  int verbose = 0;  ///< Unless 0, prints each epoch's measures.
  bool shuffle = true;
  double validation_split = 0;  ///< The share of the examples, from the end, to validate on.
  std::optional<Dataset> validation_data{};
  Tensor sample_weight{};  ///< For each example, or for each of its steps.
  std::vector<Callback> callbacks{};
  Progress resume{};  ///< Where a stopped `fit` had come to.
};

/// Thrown by `fit` when the loss or a weight is no longer a number.
struct Diverged : Error {
  using Error::Error;
};

/// An optimizer, or the name of one.
struct OptimizerOrName : std::shared_ptr<Optimizer> {
  template <std::convertible_to<std::shared_ptr<Optimizer>> Pointer>
  OptimizerOrName(Pointer optimizer) : std::shared_ptr<Optimizer>(std::move(optimizer)) {}
  OptimizerOrName(const std::string& name) : std::shared_ptr<Optimizer>(optimizer_named(name)) {}
  OptimizerOrName(const char* name) : OptimizerOrName(std::string(name)) {}
};

class Model : public Graph {
 public:
  Model(Symbols inputs, Symbols outputs, ModelOptions options = {})
      : Graph(std::move(inputs), std::move(outputs), options) {}

  /// Opens a file that `save` wrote, or an output folder of train. Compile the model again before
  /// training it.
  static Model load(const std::string& path);

  /// Sets the optimizer, and one loss for all outputs or a list with one for each.
  void compile(OptimizerOrName optimizer, Loss loss, const CompileOptions& options = {});
  void compile(OptimizerOrName optimizer, std::vector<Loss> losses,
               const CompileOptions& options = {});
  void compile(OptimizerOrName optimizer, const std::string& loss,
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

 private:
  explicit Model(Graph graph) : Graph(std::move(graph)) {}

  Variable losses(const Batch& batch, const Variables& outputs, std::size_t output) const;
  Variable total_loss(const Variables& losses) const;
  Variable measure(const Batch& batch, const CallOptions& options, Progress& totals) const;
  void train_epoch(const Dataset& data, const FitOptions& options, Progress& progress);

  std::shared_ptr<Optimizer> optimizer_;
  std::vector<Loss> losses_;
  CompileOptions compiled_;
};

/// How many of `count` examples are trained on, when a share of them is held out from the end.
Index training_count(Index count, double validation_split);

/// A model whose layers follow one another.
Model Sequential(const Symbol& input, const std::vector<Handle<>>& layers,
                 ModelOptions options = {});

}  // namespace nn
