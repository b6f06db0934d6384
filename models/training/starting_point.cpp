#include "models/training/starting_point.hpp"

#include <nlohmann/json.hpp>

#include "models/training/word_tables.hpp"
#include "models/vectors/model_file.hpp"
#include "nn/safetensors.hpp"

namespace models {
namespace {

// Copies a weight into its grown form. An axis that grew holds one or more blocks of all words.
void copy_grown(const nn::Safetensors::Array& old, const nn::Variable& weight, Index old_words,
                Index words) {
  const auto fits = [&](Index before, Index now) {
    return before == now || (before % old_words == 0 && before / old_words * words == now);
  };
  if (old.dtype != "F32" || old.shape.size() > 2 ||
      !std::ranges::equal(old.shape, weight.shape(), fits))
    return;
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

StartingPoint::StartingPoint(Config& config)
    : path_(*config.training.start_from), file_(load_vector_file(path_)) {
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

void StartingPoint::copy_into(const Task& task, const nn::Model& model) const {
  const WordVectors& vectors = file_.vectors;
  const InputTable table(model, task.words());
  if (vectors.dimensions() != table.width) {
    throw nn::Error("{} has vectors of {} dimensions, and this model of {}", path_.string(),
                    vectors.dimensions(), table.width);
  }
  std::ranges::copy(vectors.values(), table.weight.edit().begin());
  if (!file_.metadata.contains("graph") || !file_.metadata.contains("config")) {
    if (task.config.model.vectors != VectorSource::output) return;
    throw nn::Error("{} gives only input rows, so model.vectors cannot be \"output\"",
                    path_.string());
  }

  const auto old = nn::Safetensors::open(model_path(path_));
  const nn::Json::json_pointer output("/model/output");
  // The Huffman tree changes with the counts, so the rows of its nodes mean nothing any more.
  const bool keeps_output = task.config.model.output != Output::hierarchical_softmax &&
                            nn::parse_json(old.text("config"), old.source).value(output, "") ==
                                task.config.to_json().value(output, "");
  for (const auto& [name, weight] : model.weights()) {
    const auto found = old.arrays.find("weights/" + name);
    if (found == old.arrays.end() || name == "output/counts" ||
        (name.starts_with("output/") && !keeps_output))
      continue;
    copy_grown(found->second, weight, vectors.size(), task.words());
  }
  // Frozen words keep the vectors that users saw, even where those were not the input rows.
  if (*task.config.training.freeze)
    std::ranges::copy(vectors.values(), table.weight.edit().begin());
}

}  // namespace models
