#include "models/run/starting_point.hpp"

#include <nlohmann/json.hpp>

#include "models/training.hpp"
#include "models/vectors/model_file.hpp"
#include "nn/io/safetensors.hpp"

namespace models {
namespace {

// Copies a weight if it still fits. A table's axis of words has grown, in each of its blocks.
void copy_grown(const nn::Safetensors::Array& old, const nn::Variable& weight, const Table* table,
                Index old_words, Index words) {
  nn::Shape old_shape = weight.shape();
  if (table != nullptr) {
    Index& extent = table->by_column ? old_shape.back() : old_shape.front();
    extent = extent / words * old_words;
  }
  if (old.dtype != "F32" || old.shape != old_shape) return;
  const auto moved = [&](Index at, Index before, Index now) {
    return before == now ? at : at / old_words * words + at % old_words;
  };
  const nn::Tensor before = nn::Tensor::zeros(old.shape);
  const Index rows = weight.value().rows();
  const Index columns = weight.value().columns();
  const auto* from = reinterpret_cast<const float*>(old.bytes.data());
  const auto to = weight.edit();
  for (Index r = 0; r < before.rows(); ++r) {
    float* row = &to[moved(r, before.rows(), rows) * columns];
    for (Index c = 0; c < before.columns(); ++c) row[moved(c, before.columns(), columns)] = *from++;
  }
}

}  // namespace

StartingPoint::StartingPoint(Config& config, const std::function<void()>& poll)
    : path_(*config.training.start_from), file_(load_vector_file(path_, poll)) {
  if (!config.model.layers && !config.model.dimensions)
    config.model.dimensions = file_.vectors.dimensions();
  if (!file_.metadata.contains("tokenizer")) return;
  TokenizerOptions rules = config.corpus.tokenizer;
  rules.lowercase = rules.lowercases();
  const nn::Json now = nn::write_fields([&](nn::Fields& fields) { rules.fields(fields); });
  const nn::Json before = nn::parse_json(file_.metadata["tokenizer"], path_.string());
  for (const auto& [key, value] : now.items()) {
    if (!before.contains(key) || before[key] == value) continue;
    throw nn::Error("{} was trained with corpus.{} set to {}, not {}, so its words would not match",
                    path_.string(), key, before[key].dump(), value.dump());
  }
}

void StartingPoint::copy_into(const Task& task, const Network& network,
                              const nn::Model& model) const {
  const WordVectors& vectors = file_.vectors;
  const Table& table = network.input_table;
  const Index width = table.weight.shape()[1];
  if (vectors.dimensions() != width) {
    throw nn::Error("{} has vectors of {} dimensions, and this model of {}", path_.string(),
                    vectors.dimensions(), width);
  }
  std::ranges::copy(vectors.values(), table.weight.edit().begin());
  if (!file_.metadata.contains("graph") || !file_.metadata.contains("config")) {
    if (task.config.model.vectors != VectorSource::output) return;
    throw nn::Error("{} gives only input rows, so model.vectors cannot be \"output\"",
                    path_.string());
  }

  const auto old = nn::Safetensors::open(model_path(path_));
  const bool same_output = stored_config(old).model.output == task.config.model.output;
  for (const auto& step : model.steps()) {
    const auto& layer = step.symbol->layer;
    if (!layer || (!same_output && step.symbol == network.output)) continue;
    for (const auto& weight : layer->weights()) {
      const auto found = old.arrays.find("weights/" + step.name + "/" + weight.name);
      const Table* rows = network.table_of(weight.variable);
      // The Huffman tree changes with the counts, so the rows of its nodes mean nothing any more.
      const bool is_stale =
          !weight.learned || (rows != nullptr && rows->rows == Table::Rows::nodes);
      if (found != old.arrays.end() && !is_stale)
        copy_grown(found->second, weight.variable, rows, vectors.size(), task.words());
    }
  }
  // Frozen words keep the vectors that users saw, even where those were not the input rows.
  if (*task.config.training.freeze)
    std::ranges::copy(vectors.values(), table.weight.edit().begin());
}

}  // namespace models
