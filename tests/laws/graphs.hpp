// Small random graphs of the layers, with masks, shared layers and several inputs.
#pragma once

#include "nn/nn.hpp"

namespace laws::graphs {

enum class Kind {
  any,
  unpadded_for_keras,  ///< Without dropout, whose numbers would differ.
  padded_for_keras,    ///< Also without the layers in which Keras drops a mask.
};

struct Drawn {
  nn::Model model;
  nn::Index seed;
  bool is_padded;

  /// Ids, more ids, a sequence of values and a vector. The real values depend on the seed alone.
  nn::Tensors inputs(nn::Index more_padding = 0) const;
  nn::Tensor targets() const;
};

constexpr nn::Index batch = 10;  ///< Enough for a recurrent layer to take it in parts.

Drawn draw_graph(nn::Index seed, Kind kind = Kind::any);

}  // namespace laws::graphs
