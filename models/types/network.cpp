// The one rule by which tables are found in layers that do not declare them, as in model.layers.
#include <set>

#include "models/types/registry.hpp"

namespace models {
namespace {

// In the order of computation.
void collect_steps(const nn::Symbol& symbol, std::set<nn::Symbol>& seen, nn::Symbols& steps) {
  if (!symbol->layer || !seen.insert(symbol).second) return;
  for (const nn::Symbol& input : symbol->inputs) collect_steps(input, seen, steps);
  steps.push_back(symbol);
}

void add_tables(Network& network, const nn::Layer& layer, const Bags& bags) {
  const bool is_output = layer.name == "output";
  for (const auto& weight : layer.weights()) {
    const nn::Tensor& value = weight.variable.value();
    if (!weight.learned || network.table_of(weight.variable)) continue;
    const bool by_row =
        value.rank() == 2 && value.rows() % (is_output ? bags.words() : bags.rows()) == 0;
    // Where the shape allows both, a Dense has a column for each of its outputs.
    const bool by_column = is_output && value.columns() == bags.words() &&
                           (!by_row || nn::layer_type(layer) == "Dense");
    if (!by_column && !by_row) continue;
    Table& first = is_output ? network.output_table : network.input_table;
    (first.weight ? network.other_tables.emplace_back() : first) = {.weight = weight.variable,
                                                                    .by_column = by_column};
  }
}

}  // namespace

const Table* Network::table_of(const nn::Variable& weight) const {
  if (input_table.weight.same_as(weight)) return &input_table;
  if (output_table.weight.same_as(weight)) return &output_table;
  for (const Table& table : other_tables) {
    if (table.weight.same_as(weight)) return &table;
  }
  return nullptr;
}

void find_tables(Network& network, const Bags& bags) {
  std::set<nn::Symbol> seen;
  nn::Symbols steps;
  collect_steps(network.output, seen, steps);
  const bool is_declared = static_cast<bool>(network.input_table.weight);
  for (const nn::Symbol& step : steps) {
    if (step->layer->name == "output" && !network.hidden) network.hidden = step->inputs[0];
    // After the input table, only a weight on one-hots can have a row for each word.
    const bool is_further = step->layer->name != "output" && network.input_table.weight;
    if (!is_declared && (!is_further || !step->inputs[0]->layer))
      add_tables(network, *step->layer, bags);
  }
  if (!network.input_table.weight) {
    throw nn::Error(
        "the model has no word vectors: model.layers needs a Dense or an Embedding on its "
        "one-hots");
  }
}

Network build_network(const Task& task) {
  Network network = model_type(task.config.model.type).network(task);
  if (network.loss.of != network.output) network.loss.objective = Objective::other;
  find_tables(network, task.corpus.bags());
  return network;
}

}  // namespace models
