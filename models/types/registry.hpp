// The model types that a program knows.
#pragma once

#include "models/config/settings.hpp"
#include "models/types/network.hpp"
#include "nn/train/callbacks.hpp"
#include "nn/train/dataset.hpp"

namespace models {

/// A number about a finished run: its key in run.json, and how the terminal says it.
struct Measure {
  std::string name;
  double value;
  std::string phrase;
  std::string warning{};  ///< Why this number speaks against the model, if it does.
};

struct ModelType {
  /// Takes the settings that the type uses, with their defaults.
  std::function<void(Settings&)> settings;
  std::function<Network(const Task&)> network;
  /// The examples that a range of the corpus gives.
  std::function<nn::Dataset(const Task&, Range)> examples;

  std::string title{};  ///< For headings. By default, the type's name.
  std::string task{};   ///< A sentence for --explain and the report: what predicts what.
  std::string example_name = "examples";

  /// Further numbers about a finished run, given the end of the corpus that was held out.
  std::function<std::vector<Measure>(const Task&, Range held_out, const nn::History&)> measures{};

  /// For `vectors predict`: the network's inputs for these words, given the shape of the first. If
  /// they make several examples, their probabilities are averaged.
  std::function<nn::Tensors(std::span<const Id> words, const nn::Shape& input)> prompt{};
  bool predicts_next = true;  ///< Else it predicts what goes with the words, in any order.
  Index shortest_prompt = 0;
  bool pools_rare = false;  ///< Rare words become `unknown_word`, and are not left out.

  /// For a type that predicts labels, in place of `prompt`: the network's input for these texts,
  /// given its shape.
  std::function<nn::Tensor(const Texts&, const Bags&, const nn::Shape& input)> encode{};
};

/// How the fused trainer runs a type without its examples: each window's context predicts its
/// centre, through the input table and the output table alone.
struct FusedRecipe {
  bool averages_context = false;  ///< Else each word of the context predicts by itself.
  double learning_rate = 0.04;    ///< Its default.
  /// Of a trained input row. Others' vectors are trained as if scaled to it.
  double row_length = 3;
  /// The default number of epochs, and the number of tokens above which it falls.
  double epochs = 12;
  double large_corpus = 2e7;
};

/// One line in the type's own file: `const bool registered = register_model_type("mine", {...});`
bool register_model_type(const std::string& name, ModelType type,
                         std::optional<FusedRecipe> recipe = {});

const ModelType& model_type(const std::string& name);
std::optional<FusedRecipe> fused_recipe(const std::string& name);
std::vector<std::string> model_type_names();

/// The config's type, or else the default for its kind of corpus.
std::string type_name(const Config& config);

/// The network of the task's type, with all its parts declared.
Network build_network(const Task& task);

/// The examples of the task's type.
nn::Dataset task_examples(const Task& task, Range range);

}  // namespace models
