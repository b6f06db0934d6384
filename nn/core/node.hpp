// What a Variable points to: one node of the graph that `gradients` walks.
#pragma once

#include "nn/core/autodiff.hpp"

namespace nn {

struct Variable::Node {
  explicit Node(Tensor initial);
  ~Node();

  Tensor value;
  bool tracked = false;
  std::vector<Edge> edges;
  Index birth;  ///< Counts up, so a node's is greater than its inputs'.
  Variable logits;
  Squash squash{};
};

}  // namespace nn
