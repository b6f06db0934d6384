#include "nn/core/autodiff.hpp"

#include <map>

#include "nn/base/error.hpp"
#include "nn/core/node.hpp"

namespace nn {
namespace {

thread_local int pauses = 0;

}  // namespace

Variable op(Tensor value, std::vector<Edge> edges) {
  Variable result(std::move(value));
  if (pauses > 0) return result;
  std::erase_if(edges, [](const Edge& edge) { return !edge.input || !edge.input.is_tracked(); });
  result.node_->tracked = !edges.empty();
  result.node_->edges = std::move(edges);
  return result;
}

std::vector<Tensor> gradients(const Variable& loss, const Variables& sources) {
  if (loss.value().size() != 1) {
    throw Error("gradients needs a single number, got the shape {}", to_string(loss.shape()));
  }
  const NoGradients pause;
  std::vector<Tensor> found(sources.size());

  // A node is born after its inputs. So when the youngest waiting node is taken, every op that
  // uses it has already added its share to the node's gradient.
  std::map<Index, std::pair<Variable, Tensor>> waiting;
  waiting[loss.node().birth] = {loss, Tensor::full(loss.shape(), 1)};
  while (!waiting.empty()) {
    const auto [variable, gradient] = std::move(waiting.extract(--waiting.end()).mapped());
    for (std::size_t i = 0; i < sources.size(); ++i) {
      if (sources[i].same_as(variable)) found[i] = gradient;
    }
    for (const auto& [input, backward] : variable.node().edges) {
      const Tensor share = backward(gradient).value();
      if (share.shape() != input.shape()) {
        throw Error("an op gave a gradient of shape {} for an input of shape {}",
                    to_string(share.shape()), to_string(input.shape()));
      }
      auto& [owner, total] = waiting[input.node().birth];
      owner = input;
      accumulate(total, share);
    }
  }
  for (std::size_t i = 0; i < sources.size(); ++i) {
    if (!found[i]) found[i] = Tensor::zeros(sources[i].shape());
  }
  return found;
}

NoGradients::NoGradients() { ++pauses; }
NoGradients::~NoGradients() { --pauses; }

}  // namespace nn
