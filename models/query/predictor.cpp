#include "models/query/predictor.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "models/formats/model_file.hpp"
#include "models/formats/pipeline_file.hpp"
#include "models/training.hpp"
#include "nn/layers/sampled.hpp"
#include "nn/ops.hpp"

namespace models {
namespace {

bool has_network(const VectorFile& file) {
  return file.metadata.contains("config") && file.metadata.contains("graph");
}

const ModelType& predicting_type(const VectorFile& file) {
  if (!has_network(file))
    throw nn::Error(
        "vectors alone cannot predict, since that takes the whole network: give an output folder "
        "of train, or its model.safetensors");
  const std::string name = stored_config(*file.model).model.type;
  if (!model_type(name).prompt)
    throw nn::Error(
        "a {} model does not predict words: train a skip_gram, a cbow or a language_model", name);
  return model_type(name);
}

}  // namespace

Predictor::Predictor(const nn::Path& path) : Predictor(load_vector_file(path)) {}

Predictor::Predictor(const VectorFile& file)
    : type_(predicting_type(file)),
      network_(nn::Graph::restore(*file.model)),
      vocabulary_(read_network_vocabulary(*file.model)),
      lexicon_(file),
      analyzer_(read_pipeline(*file.model).value()),
      caveat_(file.metadata.contains("caveat") ? file.metadata.at("caveat") : "") {
  for (Id id = 0; id < vocabulary_.size(); ++id) {
    if (predicts_next() || file.vectors.find(vocabulary_.word(id))) answers_.push_back(id);
  }
}

bool Predictor::can_use(const VectorFile& file) {
  if (!has_network(file)) return false;
  const std::string name =
      nn::parse_json(file.metadata.at("config"), file.model->source).at("model").at("type");
  return std::ranges::count(model_type_names(), name) > 0 && model_type(name).prompt;
}

std::vector<Id> Predictor::read(const std::vector<std::string>& parts,
                                std::vector<std::string>& unknown) const {
  std::vector<Id> ids;
  for (const std::string& part :
       predicts_next() && !lexicon_.has_items() ? std::vector{nn::join(parts, " ")} : parts) {
    const auto whole =
        predicts_next() && !lexicon_.has_items() ? std::nullopt : lexicon_.find(part);
    for (const std::string& token : whole
                                        ? std::vector{std::string(lexicon_.vectors().word(*whole))}
                                        : analyzer_.tokens(part)) {
      const bool is_known = predicts_next() ? vocabulary_.find(token).has_value()
                                            : lexicon_.vectors().find(token).has_value();
      if (!is_known) unknown.push_back(token);
      if (!is_known && !predicts_next()) continue;
      const Id id = vocabulary_.find(is_known ? token : unknown_word).value_or(-1);
      if (id < 0) throw lexicon_.unknown(token);
      ids.push_back(id);
    }
  }
  if (ids.empty() && !predicts_next())
    throw lexicon_.unknown(unknown.empty() ? nn::join(parts, " ") : unknown[0]);
  return ids;
}

void Predictor::answer_among(std::span<const Index> rows) {
  answers_.clear();
  for (const Index row : rows)
    answers_.push_back(vocabulary_.find(lexicon_.vectors().vocabulary().word(row)).value());
  std::ranges::sort(answers_);
}

nn::Tensor Predictor::log_probabilities(std::span<const std::vector<Id>> queries) const {
  const nn::NoGradients pause;
  // A sampled output takes the target as an input, so the network is run only up to it.
  const nn::Symbol output = network_.outputs()[0];
  auto* const sampled = dynamic_cast<nn::SampledLayer*>(output->layer.get());
  nn::Symbols inputs = network_.inputs();
  if (sampled != nullptr) inputs.pop_back();
  const nn::Graph front(inputs, sampled != nullptr ? output->inputs[0] : output);

  nn::Variables values;
  nn::Entries means;  // Of each query's examples.
  for (const std::vector<Id>& query : queries) {
    values.push_back(front.call(type_.prompt(query, inputs[0]->shape))[0]);
    const Index examples = values.back().shape()[0];
    for (Index i = 0; i < examples; ++i)
      means.add(static_cast<Id>(means.columns.size()), 1 / static_cast<float>(examples));
    means.end_row();
  }
  const nn::Tensor all = nn::concatenate(values, 0).value();
  nn::Tensor each = sampled != nullptr ? sampled->log_probabilities(all) : nn::log(all).value();
  if (each.rows() == std::ssize(queries)) return each;
  const nn::Tensor weights({std::ssize(queries), each.rows()}, means);
  return nn::log(nn::matmul(weights, nn::exp(each))).value();
}

std::vector<Prediction> Predictor::best(std::span<const float> logarithms,
                                        const std::vector<Id>& query, Index count) const {
  std::vector<Id> ids = answers_;
  const auto end =
      ids.begin() + std::min(std::min(count, std::ssize(ids)) + std::ssize(query), std::ssize(ids));
  std::ranges::partial_sort(ids, end, {}, [&](Id id) { return std::pair(-logarithms[id], id); });
  std::vector<Prediction> found;
  for (auto id = ids.begin(); id != end && std::ssize(found) < count; ++id) {
    if (predicts_next() || std::ranges::count(query, *id) == 0)
      found.push_back({*id, std::exp(logarithms[*id])});
  }
  return found;
}

std::vector<std::vector<Prediction>> Predictor::likeliest(std::span<const std::vector<Id>> queries,
                                                          Index count) const {
  const Index batch = std::clamp<Index>(4'000'000 / vocabulary_.size(), 1, 256);
  std::vector<std::vector<Prediction>> lists(queries.size());
  for (Index first = 0; first < std::ssize(queries); first += batch) {
    const auto part = queries.subspan(first, std::min(batch, std::ssize(queries) - first));
    const nn::Tensor logarithms = log_probabilities(part);
    nn::parallel_ranges(std::ssize(part), vocabulary_.size(), [&](Index from, Index to) {
      for (Index i = from; i < to; ++i) lists[first + i] = best(logarithms.row(i), part[i], count);
    });
  }
  return lists;
}

std::vector<Id> Predictor::generate(std::vector<Id> words, Index count, nn::Random random,
                                    float temperature) const {
  if (!predicts_next())
    throw nn::Error("a {} model does not predict the next word: train a language_model",
                    type_.title);
  const auto unknown = vocabulary_.find(unknown_word);
  for (Index i = 0; i < count; ++i) {
    nn::Tensor logits = log_probabilities({&words, 1});
    if (unknown) logits.edit()[*unknown] = -INFINITY;
    words.push_back(nn::categorical(logits, random, temperature)[0]);
  }
  return {words.end() - count, words.end()};
}

}  // namespace models
