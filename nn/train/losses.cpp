#include "nn/train/losses.hpp"

#include <map>
#include <optional>

#include "nn/base/error.hpp"
#include "nn/ops.hpp"

namespace nn {
namespace {

using Activation = Variable::Activation;

// Broadcasting would hide a mistake here. Only (batch) for (batch, 1) is let through.
Variable matched(const Variable& target, const Variable& prediction, std::string_view advice = "") {
  if (!target) throw Error("the loss needs targets, and none were given");
  if (prediction.value().columns() == 1 && prediction.logits(Activation::softmax))
    throw Error(
        R"(a softmax over one unit is always 1: for yes or no, use "sigmoid" and BinaryCrossEntropy)");
  if (target.shape() == prediction.shape()) return target;
  if (expand_dims(target, -1).shape() == prediction.shape()) return expand_dims(target, -1);
  throw Error("targets of shape {} do not fit predictions of shape {}{}", to_string(target.shape()),
              to_string(prediction.shape()),
              target.value().size() == prediction.value().rows() ? advice : "");
}

// The logits behind a prediction, if they are known.
Variable logits_of(const Variable& prediction, Activation activation, CrossEntropyOptions options) {
  if (!options.from_logits) return prediction.logits(activation);
  if (prediction.logits(Activation::softmax) || prediction.logits(Activation::sigmoid))
    throw Error(
        "the loss has from_logits, but the model already ends in a softmax or a sigmoid: remove "
        "one of the two");
  return prediction;
}

std::optional<float> first_outside(const Variable& x, float low, float high) {
  const Entries* entries = x.value().entries();
  for (const float value : entries ? std::span(entries->weights) : x.value().values()) {
    if (value < low || value > high) return value;
  }
  return std::nullopt;
}

// For probabilities that did not come from logits: Keras's guard against log(0).
Variable clipped(const Variable& probabilities) {
  return minimum(maximum(probabilities, 1e-7F), 1 - 1e-7F);
}

}  // namespace

Loss CategoricalCrossEntropy(CrossEntropyOptions options) {
  return [=](const Variable& target, const Variable& prediction) {
    const Variable y =
        matched(target, prediction, ": for class ids, use SparseCategoricalCrossEntropy");
    if (prediction.value().columns() == 1)
      throw Error(
          "one unit cannot choose among classes: give it a unit for each, or use "
          "BinaryCrossEntropy");
    if (const auto wrong = first_outside(y, 0, INFINITY))
      throw Error(
          "a target of {} is no probability: for class ids, use SparseCategoricalCrossEntropy",
          *wrong);
    if (const Variable logits = logits_of(prediction, Activation::softmax, options))
      return without_padding(softmax_cross_entropy(logits, y), y);
    const Variable total = sum(prediction, -1, true);
    if (first_outside(prediction, 0, INFINITY) || first_outside(total, 1e-30F, INFINITY))
      throw Error(
          R"(the predictions are no probabilities: end the model with "softmax", or set from_logits)");
    return without_padding(-sum(y * log(clipped(prediction / total)), -1), y);
  };
}

Loss SparseCategoricalCrossEntropy(CrossEntropyOptions options) {
  return [loss = CategoricalCrossEntropy(options)](const Variable& target,
                                                   const Variable& prediction) {
    if (!target || target.value().size() != prediction.value().rows()) {
      throw Error("the loss needs one class id for each row of predictions of shape {}{}",
                  to_string(prediction.shape()),
                  target && target.shape() == prediction.shape()
                      ? ": for one-hots, use CategoricalCrossEntropy"
                      : "");
    }
    // With one unit, the loss has a better message than that of an id out of range.
    const Index classes = prediction.value().columns();
    return loss(classes == 1 ? target.value().reshaped(prediction.shape())
                             : one_hot_of(target.value(), classes).reshaped(prediction.shape()),
                prediction);
  };
}

Loss BinaryCrossEntropy(CrossEntropyOptions options) {
  return [=](const Variable& target, const Variable& prediction) {
    const Variable y = matched(target, prediction);
    // Padding in a sequence may have any label, such as -1.
    const Variable labels = prediction.mask() ? y * aligned_with(prediction.mask(), y) : y;
    if (const auto wrong = first_outside(labels, 0, 1)) {
      throw Error(
          "BinaryCrossEntropy takes labels from 0 to 1, not {}: for more classes, use a softmax "
          "and SparseCategoricalCrossEntropy",
          *wrong);
    }
    Variable logits = logits_of(prediction, Activation::sigmoid, options);
    if (!logits && first_outside(prediction, 0, 1))
      throw Error(
          R"(the predictions are no probabilities: end the model with "sigmoid", or set from_logits)");
    if (!logits) logits = log(clipped(prediction) / (1 - clipped(prediction)));
    return labels * softplus(-logits) + (1 - labels) * softplus(logits);
  };
}

Loss MeanSquaredError() {
  return [](const Variable& target, const Variable& prediction) {
    return square(prediction - matched(target, prediction));
  };
}

Loss MeanAbsoluteError() {
  return [](const Variable& target, const Variable& prediction) {
    return abs(prediction - matched(target, prediction));
  };
}

Loss OutputAsLoss() {
  return [](const Variable& /*target*/, const Variable& prediction) { return prediction; };
}

Loss loss_named(const std::string& name) {
  const std::map<std::string, Loss> named{
      {"categorical_crossentropy", CategoricalCrossEntropy()},
      {"sparse_categorical_crossentropy", SparseCategoricalCrossEntropy()},
      {"binary_crossentropy", BinaryCrossEntropy()},
      {"mean_squared_error", MeanSquaredError()},
      {"mean_absolute_error", MeanAbsoluteError()},
      {"mae", MeanAbsoluteError()},
      {"mse", MeanSquaredError()}};
  return find_named(named, name, "loss");
}

}  // namespace nn
