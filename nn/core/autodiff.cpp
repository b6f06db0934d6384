#include "nn/core/autodiff.hpp"

#include <map>

#include "nn/base/error.hpp"
#include "nn/core/node.hpp"

namespace nn {
namespace {

thread_local int pauses = 0;

struct Waiting {
  Variable variable;
  Total gradient;
  bool is_stale = false;  // Some op on its way from the loss read a weight that has since changed.
};

}  // namespace

Variable op(Tensor value, std::vector<Edge> edges) {
  Variable result(std::move(value));
  std::erase_if(edges, [](const Edge& edge) { return !edge.input; });
  for (const Edge& edge : edges) result.follow_mask(edge.input);
  const auto is_tracked = [](const Edge& edge) { return edge.input.is_tracked(); };
  if (pauses > 0 || std::ranges::none_of(edges, is_tracked)) return result;
  result.node().tracked = true;
  result.node().edges = std::move(edges);
  return result;
}

Tensors gradients(const Variable& loss, const Variables& sources) {
  if (loss.value().size() != 1) {
    throw Error("gradients needs a single number, got the shape {}", to_string(loss.shape()));
  }
  const NoGradients pause;
  const Variable::NoMasks plain;
  std::vector<Tensor> found(sources.size());

  // A node is born after its inputs. So when the youngest waiting node is taken, every op that
  // uses it has already added its share to the node's gradient.
  std::map<Index, Waiting> waiting;
  waiting[loss.node().birth].variable = loss;
  waiting[loss.node().birth].gradient.add(Tensor::full(loss.shape(), 1));
  while (!waiting.empty()) {
    auto [variable, total, is_stale] = std::move(waiting.extract(--waiting.end()).mapped());
    const Variable gradient = std::move(total).value();
    for (std::size_t i = 0; i < sources.size(); ++i) {
      if (!sources[i].same_as(variable)) continue;
      if (is_stale)
        throw Error(
            "a weight has changed since this loss was computed, so its gradients would be wrong: "
            "run the model again after each step");
      found[i] = gradient.value();
    }
    const Variable::Node& node = variable.node();
    if (node.origin == Variable::undrawn)
      throw Error(
          "a weight belongs to no model, and would stay zero: a layer that holds another must "
          "apply it, as inner(x, context)");
    for (const Edge& edge : node.edges)
      is_stale = is_stale || edge.input.node().changed > node.birth;

    for (const auto& [input, backward] : node.edges) {
      if (!input.is_tracked()) continue;
      const Tensor share = backward(gradient).value();
      if (share.shape() != input.shape()) {
        throw Error("an op gave a gradient of shape {} for an input of shape {}",
                    to_string(share.shape()), to_string(input.shape()));
      }
      Waiting& next = waiting[input.node().birth];
      next.variable = input;
      next.is_stale = next.is_stale || is_stale;
      next.gradient.add(share);
    }
  }
  for (std::size_t i = 0; i < sources.size(); ++i) {
    if (!found[i]) found[i] = Tensor::zeros(sources[i].shape());
  }
  return found;
}

bool NoGradients::is_active() { return pauses > 0; }
NoGradients::NoGradients() { ++pauses; }
NoGradients::~NoGradients() { --pauses; }

}  // namespace nn
