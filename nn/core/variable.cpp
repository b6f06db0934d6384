#include <algorithm>
#include <atomic>

#include "nn/base/error.hpp"
#include "nn/core/node.hpp"

namespace nn {
namespace {

std::atomic<Index> ticks = 0;
thread_local int mask_pauses = 0;

}  // namespace

Variable::Variable(Tensor value) : node_(std::make_shared<Node>(std::move(value))) {}
Variable::Variable(float value) : Variable(Tensor::full({}, value)) {}

Variable Variable::tracked(Tensor value) {
  Variable variable(std::move(value));
  variable.set_tracked(true);
  return variable;
}

Variable::Node& Variable::node() const {
  if (!node_) throw Error("a variable was used before it was given a value");
  Node* node = node_.get();
  while (node->tied_to) node = node->tied_to.get();
  return *node;
}

const Tensor& Variable::value() const& { return node().value; }
std::uint64_t Variable::origin() const { return node().origin; }
void Variable::set_origin(std::uint64_t origin) const { node().origin = origin; }
bool Variable::is_tracked() const { return node().tracked; }
void Variable::set_tracked(bool tracked) const { node().tracked = tracked; }

void Variable::assign(Tensor value) const {
  if (!value || value.shape() != shape()) {
    throw Error("cannot assign the shape {} to a variable of shape {}", to_string(value.shape()),
                to_string(shape()));
  }
  node().value = std::move(value);
  node().note_change();
}

std::span<float> Variable::edit() const {
  node().note_change();
  return node().value.edit();
}

void Variable::tie_to(const Variable& other) const {
  if (other.shape() != shape())
    throw Error("cannot tie a weight of shape {} to one of shape {}", to_string(shape()),
                to_string(other.shape()));
  if (same_as(other)) return;
  node().value = {};
  node().tied_to = other.node_;
}

Variable::NoMasks::NoMasks() { ++mask_pauses; }
Variable::NoMasks::~NoMasks() { --mask_pauses; }
bool Variable::are_masks_off() { return mask_pauses > 0; }

void Variable::follow_mask(const Variable& input) {
  padding_ = std::max(padding_, input.padding_);
  if (!input.has_mask()) return;
  if (input.shape() != shape()) {
    if (input.has_padding()) padding_ = Padding::lost;
  } else if (!mask_) {
    mask_ = input.mask_;
  }
}

bool Variable::has_padding() const {
  return has_mask() && std::ranges::count(mask_->values(), 0) > 0;
}

Variable Variable::with_mask(Tensor mask, Padding padding) const {
  if (mask && !starts_with(shape(), mask.shape()))
    throw Error("a mask of shape {} does not fit the shape {}", to_string(mask.shape()),
                to_string(shape()));
  Variable masked = *this;
  masked.mask_ = mask ? std::make_shared<const Tensor>(std::move(mask)) : nullptr;
  masked.padding_ = padding;
  return masked;
}

Variable Variable::logits(Activation activation) const {
  return node().activation == activation ? node().logits : Variable();
}

void Variable::set_logits(Activation activation, const Variable& logits) const {
  node().activation = activation;
  node().logits = logits;
}

Variable::Node::Node(Tensor initial)
    : value(std::move(initial)), birth(ticks.fetch_add(1, std::memory_order_relaxed)) {}

void Variable::Node::note_change() {
  changed = ticks.fetch_add(1, std::memory_order_relaxed);
  origin = given;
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
