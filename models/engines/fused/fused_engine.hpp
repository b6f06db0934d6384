// word2vec without the layer graph: the network's two tables, trained by the kernel in kernel.hpp.
// docs/word2vec.md lists where its steps differ from the layer graph's, and a test holds it to
// that.
#pragma once

#include "models/engines/engine.hpp"

namespace models {

extern const EngineKind fused_engine;

}  // namespace models
