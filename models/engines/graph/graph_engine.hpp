// Training on the layer graph: nn::Model::fit, set up from a config. It can train any network.
#pragma once

#include "models/engines/engine.hpp"

namespace models {

extern const EngineKind graph_engine;

}  // namespace models
