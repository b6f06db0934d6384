// What a Variable points to: one node of the graph that `gradients` walks.
#pragma once

#include "nn/core/autodiff.hpp"

namespace nn {

struct Variable::Node {
  explicit Node(Tensor initial);
  ~Node();

  void note_change();

  Tensor value;
  bool tracked = false;
  std::vector<Edge> edges;
  Index birth;         ///< Counts up, so a node's is greater than its inputs'.
  Index changed = -1;  ///< When its value was last changed, on the same clock.
  std::uint64_t origin = given;
  std::shared_ptr<Node> tied_to;
  Variable logits;
  Activation activation{};
};

}  // namespace nn
