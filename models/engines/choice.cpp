#include "models/engines/fused/fused_engine.hpp"
#include "models/engines/graph/graph_engine.hpp"

namespace models {

const EngineKind& choose_engine(const Config& config) {
  const ModelConfig& model = config.model;
  const bool is_two_tables = !model.layers && model.activation.value_or("linear") == "linear" &&
                             model.dropout.value_or(0) == 0 &&
                             model.bias.value_or(Bias::none) == Bias::none;
  const bool is_sampled = model.output.value_or(Output::softmax) != Output::softmax;
  const bool takes_batches = config.training.optimizer || config.training.batch_size;
  return fused_recipe(model.type) && is_two_tables && is_sampled && !takes_batches ? fused_engine
                                                                                   : graph_engine;
}

}  // namespace models
