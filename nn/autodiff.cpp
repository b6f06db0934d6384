#include "nn/autodiff.hpp"

#include <atomic>
#include <map>

#include "nn/error.hpp"
#include "nn/ops.hpp"

namespace nn {
namespace {

std::atomic<Index> nodes_made = 0;
thread_local int pauses = 0;

}  // namespace

struct Variable::Node {
  Tensor value;
  bool tracked = false;
  std::vector<Edge> edges;
  Index birth = nodes_made.fetch_add(1, std::memory_order_relaxed);
  Variable logits;
  Squash squash{};

  // Freeing a long chain by recursion would overflow the stack, so the outermost call does it all.
  ~Node() {
    thread_local std::vector<std::vector<Edge>>* waiting = nullptr;
    if (edges.empty()) return;
    if (waiting != nullptr) {
      waiting->push_back(std::move(edges));
      return;
    }
    std::vector<std::vector<Edge>> queue;
    waiting = &queue;
    for (edges.clear(); !queue.empty(); edges.clear()) {
      edges = std::move(queue.back());
      queue.pop_back();
    }
    waiting = nullptr;
  }
};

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
  std::map<Index, std::pair<Variable, Variable>> waiting;
  waiting[loss.node().birth] = {loss, Tensor::full(loss.shape(), 1)};
  while (!waiting.empty()) {
    const auto [variable, gradient] = std::move(waiting.extract(--waiting.end()).mapped());
    for (std::size_t i = 0; i < sources.size(); ++i) {
      if (sources[i].same_as(variable)) found[i] = gradient.value();
    }
    for (const auto& [input, backward] : variable.node().edges) {
      const Variable share = backward(gradient);
      if (share.shape() != input.shape()) {
        throw Error("an op gave a gradient of shape {} for an input of shape {}",
                    to_string(share.shape()), to_string(input.shape()));
      }
      auto& [owner, total] = waiting[input.node().birth];
      owner = input;
      total = total ? total + share : share;
    }
  }
  for (std::size_t i = 0; i < sources.size(); ++i) {
    if (!found[i]) found[i] = Tensor::zeros(sources[i].shape());
  }
  return found;
}

NoGradients::NoGradients() { ++pauses; }
NoGradients::~NoGradients() { --pauses; }

Variable::Variable(Tensor value) : node_(std::make_shared<Node>()) {
  node_->value = std::move(value);
}
Variable::Variable(float value) : Variable(Tensor::full({}, value)) {}

Variable Variable::tracked(Tensor value) {
  Variable variable(std::move(value));
  variable.set_tracked(true);
  return variable;
}

Variable::Node& Variable::node() const {
  if (!node_) throw Error("a variable was used before it was given a value");
  return *node_;
}

const Tensor& Variable::value() const { return node().value; }
std::span<float> Variable::edit() const { return node().value.edit(); }
bool Variable::is_tracked() const { return node().tracked; }
void Variable::set_tracked(bool tracked) const { node().tracked = tracked; }

void Variable::assign(Tensor value) const {
  if (!value || value.shape() != shape()) {
    throw Error("cannot assign the shape {} to a variable of shape {}", to_string(value.shape()),
                to_string(shape()));
  }
  node().value = std::move(value);
}

Variable Variable::logits(Squash squash) const {
  return node().squash == squash ? node().logits : Variable();
}

void Variable::set_logits(Squash squash, const Variable& logits) const {
  node().squash = squash;
  node().logits = logits;
}

}  // namespace nn
