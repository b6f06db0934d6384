#include "nn/train/losses.hpp"

#include "nn/base/error.hpp"
#include "nn/ops.hpp"

namespace nn {
namespace {

// Broadcasting would hide a mistake here. Only (batch) for (batch, 1) is let through.
Variable matched(const Variable& target, const Variable& prediction) {
  if (!target) throw Error("the loss needs targets, and none were given");
  if (target.shape() == prediction.shape()) return target;
  if (expand_dims(target, -1).shape() == prediction.shape()) return expand_dims(target, -1);
  throw Error("targets of shape {} do not fit predictions of shape {}", to_string(target.shape()),
              to_string(prediction.shape()));
}

// For probabilities that did not come from logits: Keras's guard against log(0).
Variable clipped(const Variable& probabilities) {
  return minimum(maximum(probabilities, 1e-7F), 1 - 1e-7F);
}

}  // namespace

Loss CategoricalCrossEntropy(CrossEntropyOptions options) {
  return [=](const Variable& target, const Variable& prediction) {
    const Variable y = matched(target, prediction);
    const Variable logits =
        options.from_logits ? prediction : prediction.logits(Variable::Squash::softmax);
    if (logits) return softmax_cross_entropy(logits, y);
    return -sum(y * log(clipped(prediction / sum(prediction, -1, true))), -1);
  };
}

Loss SparseCategoricalCrossEntropy(CrossEntropyOptions options) {
  return [loss = CategoricalCrossEntropy(options)](const Variable& target,
                                                   const Variable& prediction) {
    if (!target || target.value().size() != prediction.value().rows()) {
      throw Error("the loss needs one class id for each row of predictions of shape {}",
                  to_string(prediction.shape()));
    }
    const Tensor rows = one_hot_of(target.value(), prediction.value().columns());
    return loss(rows.reshaped(prediction.shape()), prediction);
  };
}

Loss BinaryCrossEntropy(CrossEntropyOptions options) {
  return [=](const Variable& target, const Variable& prediction) {
    const Variable y = matched(target, prediction);
    Variable logits =
        options.from_logits ? prediction : prediction.logits(Variable::Squash::sigmoid);
    if (!logits) logits = log(clipped(prediction) / (1 - clipped(prediction)));
    return y * softplus(-logits) + (1 - y) * softplus(logits);
  };
}

Loss MeanSquaredError() {
  return [](const Variable& target, const Variable& prediction) {
    return square(prediction - matched(target, prediction));
  };
}

Loss OutputAsLoss() {
  return [](const Variable& /*target*/, const Variable& prediction) { return prediction; };
}

}  // namespace nn
