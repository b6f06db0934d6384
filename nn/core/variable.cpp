#include <atomic>

#include "nn/base/error.hpp"
#include "nn/core/node.hpp"

namespace nn {

Variable::Variable(Tensor value) : node_(std::make_shared<Node>(std::move(value))) {}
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

Variable::Node::Node(Tensor initial) : value(std::move(initial)) {
  static std::atomic<Index> nodes_made = 0;
  birth = nodes_made.fetch_add(1, std::memory_order_relaxed);
}

// Freeing a long chain by recursion would overflow the stack, so the outermost call does it all.
Variable::Node::~Node() {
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

}  // namespace nn
