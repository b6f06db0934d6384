// Parts for the model types that predict a word.
#pragma once

#include "models/types/network.hpp"
#include "nn/train/dataset.hpp"

namespace models {

/// The layers of a config's `model.layers`.
std::vector<nn::Handle<>> listed_layers(const nn::ObjectList& list);

/// Replaces each word by its bag of rows. A plain word is that already.
nn::Symbol as_bags(const Task& task, const nn::Symbol& one_hots);

/// Dense(units or dimensions, activation) and any Dropout, or else the config's own layers.
/// One-hots become bags first.
nn::Symbol hidden_layers(const Task& task, nn::Symbol x, std::optional<Index> units = {});

/// Dense(words, softmax), or one of the sampled layers, which take the target as a further input.
Network predict_word(const Task& task, nn::Symbols inputs, const nn::Symbol& hidden);

/// Examples for such a network.
nn::Batch word_examples(const Task& task, nn::Tensors inputs, const std::vector<Id>& targets);

/// A dataset that makes its examples from the windows of `range`, a piece at a time.
nn::Dataset window_dataset(const Task& task, Range range,
                           std::function<nn::Batch(const Windows&)> make);

/// The same for other windows than the config's.
nn::Dataset window_dataset(const Task& task, Range range, const WindowOptions& options,
                           std::function<nn::Batch(const Windows&)> make);

}  // namespace models
