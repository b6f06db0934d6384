// How wrong a prediction is.
#pragma once

#include <functional>

#include "nn/core/autodiff.hpp"

namespace nn {

/// Any function of ops that gives a loss for each example. The model weights and averages them.
using Loss = std::function<Variable(const Variable& target, const Variable& prediction)>;

struct CrossEntropyOptions {
  bool from_logits = false;  ///< The model ends without its softmax or sigmoid.
};

/// For one-hot or soft targets. After a softmax it is computed from the logits. A row of zeros,
/// as the id -1 gives, is padding: its loss is masked, and counts in no mean.
Loss CategoricalCrossEntropy(CrossEntropyOptions options = {});

/// The same for targets that are the classes' ids.
Loss SparseCategoricalCrossEntropy(CrossEntropyOptions options = {});

/// For targets from 0 to 1. After a sigmoid it is computed from the logits.
Loss BinaryCrossEntropy(CrossEntropyOptions options = {});

Loss MeanSquaredError();
Loss MeanAbsoluteError();

/// For a model whose output is already its loss. It needs no targets.
Loss OutputAsLoss();

/// By Keras's name, such as "mse" or "sparse_categorical_crossentropy".
Loss loss_named(const std::string& name);

}  // namespace nn
