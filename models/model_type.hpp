// What `model.type` chooses: a task, and the network for it. Each type is one file under types/,
// and a program may register more.
#pragma once

#include <functional>

#include "models/settings.hpp"
#include "models/windows.hpp"
#include "nn/nn.hpp"

namespace models {

/// What a model type has to work with.
struct Task {
  const Config& config;  ///< Resolved.
  const Corpus& corpus;

  Index words() const { return corpus.vocabulary().size(); }
};

/// The first weight with a row for each word is the input table. The layer named "output" takes
/// the hidden values first, and holds the output table.
struct Network {
  nn::Symbols inputs;
  nn::Symbol output;
  nn::Loss loss;
};

struct ModelType {
  /// Takes the settings that the type uses, with their defaults.
  std::function<void(Settings&)> settings;
  std::function<Network(const Task&)> network;
  /// The examples that a stretch of the corpus gives.
  std::function<nn::Dataset(const Task&, Range)> examples;
};

/// One line in the type's own file: `const bool registered = register_model_type("mine", {...});`
bool register_model_type(const std::string& name, ModelType type);
const ModelType& model_type(const std::string& name);
std::vector<std::string> model_type_names();

/// The config with every setting that its model uses, for a corpus of this many tokens.
Config resolve(const Config& config, Index tokens);

/// The keys that are set and that the model has no use for, which `resolve` refuses.
std::vector<std::string> unused_settings(const Config& config);

// Parts for networks that predict a word.

/// Dense(dimensions, activation) and any Dropout, or else the config's own layers.
nn::Symbol hidden_layers(const Task& task, nn::Symbol x);

/// Dense(words, softmax), or one of the sampled layers, which take the target as a further input.
Network predict_word(const Task& task, nn::Symbols inputs, const nn::Symbol& hidden);

/// Examples for such a network.
nn::Batch word_examples(const Task& task, nn::Tensors inputs, const std::vector<Id>& targets);

/// A dataset that makes its examples from the windows of `range`, a piece at a time.
nn::Dataset window_dataset(const Task& task, Range range,
                           std::function<nn::Batch(const Windows&)> make);

}  // namespace models
