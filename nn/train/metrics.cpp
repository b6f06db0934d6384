#include "nn/train/metrics.hpp"

#include "nn/base/error.hpp"
#include "nn/cpu/kernels.hpp"
#include "nn/ops.hpp"

namespace nn {
namespace {

// 1 for each prediction that is right, and 0 for the others. NaN is never right.
Variable hits(const Variable& given, const Variable& prediction) {
  Tensor target = given.value();
  const Index classes = prediction.value().columns();
  if (classes > 1 && target.size() == prediction.value().rows())
    target = one_hot_of(target, classes);
  if (target.size() != prediction.value().size()) {
    throw Error("accuracy needs targets of the predictions' shape {}, not {}",
                to_string(prediction.shape()), to_string(target.shape()));
  }
  if (classes == 1)
    return equal(greater(prediction, 0.5F), greater(target.reshaped(prediction.shape()), 0.5F)) *
           equal(prediction, prediction);
  const Variable logits = prediction.logits(Variable::Activation::softmax);
  const Shape shape(prediction.shape().begin(), prediction.shape().end() - 1);
  const Tensor scores = (logits ? logits : prediction).value();
  const Tensor right = equal(ids(argmax(scores), shape), ids(argmax(target), shape));
  if (kernels::all_finite(scores.values())) return right;
  const Variable largest = max(prediction.value(), -1);
  return right * equal(largest, largest);
}

Loss metric_named(const std::string& name) try {
  return name == "accuracy" ? hits : loss_named(name);
} catch (const Error&) {
  throw Error(
      R"(there is no metric "{}": give "accuracy", the name of a loss, or a name and a function)",
      name);
}

}  // namespace

Metric::Metric(const std::string& known) : name(known), function(metric_named(known)) {}

}  // namespace nn
