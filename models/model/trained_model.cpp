#include "models/model/trained_model.hpp"

#include <nlohmann/json.hpp>

#include "models/types/vector_source.hpp"
#include "nn/cpu/kernels.hpp"

namespace models {
namespace {

nn::Json section(const TrainedNetwork& network, const char* name) {
  const nn::Json config = nn::parse_json(network.config, "the model's config");
  if (!config.contains(name)) throw nn::Error("the model's config has no \"{}\"", name);
  return config[name];
}

// Without the type and its own keys, which this program may not know.
ModelConfig common_settings(const TrainedNetwork& network) {
  const nn::Json all = section(network, "model");
  nn::Json known = nn::Json::object();
  for (const char* key : {"output", "vectors", "whole_line", "word_share"}) {
    if (all.contains(key)) known[key] = all[key];
  }
  return Config::stored(nn::Json{{"model", known}}.dump()).model;
}

bool is_same(std::span<const float> a, std::span<const float> b) {
  return nn::bytes_of(a) == nn::bytes_of(b);
}

// A row that has its old values under a new word was renamed. Any other is known by its word.
Vocabulary renamed(const Vocabulary& words, const WordVectors& before, const WordVectors& now) {
  std::vector<std::string> names(words.words().begin(), words.words().end());
  for (Index row = 0; row < std::min(before.size(), now.size()); ++row) {
    if (before.word(row) == now.word(row) || !is_same(before.row(row), now.row(row))) continue;
    if (const auto id = words.find(before.word(row))) names[*id] = now.word(row);
  }
  if (std::ranges::equal(names, words.words())) return words;
  return Vocabulary(std::move(names), {words.counts().begin(), words.counts().end()});
}

// The model's network, to be read or changed. `graph` holds its weights.
Network with_tables(const nn::Graph& graph, const Bags& bags) {
  Network network{graph.inputs(), graph.outputs()[0], nn::OutputAsLoss()};
  find_tables(network, bags);
  return network;
}

// Gives the network the vectors of the words for which `is_changed` holds.
void pass_edits_on(TrainedModel& model, const nn::Graph& graph,
                   const std::function<bool(Id, Index row)>& is_changed) {
  const VectorSource source = model.network->vector_source();
  if (shows_input_rows(source)) {
    const Bags bags = model.bags();
    const auto tables = WordTables::of(with_tables(graph, bags), bags, source);
    for (Id id = 0; id < bags.words(); ++id) {
      const auto row = model.vectors.find(model.network->vocabulary.word(id));
      if (row && is_changed(id, *row)) tables.set_vector(id, model.vectors.row(*row));
    }
  }
  model.network->graph.weights = graph.get_weights();
  model.network->is_trained = true;  // Or the new values would count as a random start.
}

}  // namespace

std::optional<std::vector<float>> NgramVectors::build(std::string_view word) const {
  if (word.empty()) return std::nullopt;
  const std::vector<Id> ids = ngrams.of(word);
  std::vector<float> sum(rows.columns());
  for (const Id id : ids) std::ranges::transform(sum, rows.row(id), sum.begin(), std::plus());
  if (unit_scale(sum) == 0 || !nn::kernels::all_finite(sum)) return std::nullopt;
  for (float& value : sum) value /= static_cast<float>(ids.size());
  return sum;
}

std::string TrainedNetwork::type_name() const { return section(*this, "model").value("type", ""); }

const ModelType* TrainedNetwork::type() const {
  const std::string name = type_name();
  return std::ranges::count(model_type_names(), name) > 0 ? &model_type(name) : nullptr;
}

VectorSource TrainedNetwork::vector_source() const {
  return common_settings(*this).vectors.value_or(VectorSource::input);
}
std::optional<Output> TrainedNetwork::output() const { return common_settings(*this).output; }

CorpusOptions TrainedNetwork::source() const {
  CorpusOptions options =
      Config::stored(nn::Json{{"corpus", section(*this, "corpus")}}.dump()).corpus;
  options.keeps_row_order = common_settings(*this).whole_line != true;
  if (labels.size() > 0) options.labels = Labels::ignored;
  return options;
}

SettingList FastTextTables::network_settings() const {
  const nn::Json json = nn::parse_json(settings, "fastText's settings");
  constexpr int cbow = 1;
  constexpr int negative_sampling = 2;
  return {{"model.type", json.value("model", 0) == cbow ? "cbow" : "skip_gram"},
          {"model.output", json.value("loss", 0) == negative_sampling ? "negative_sampling"
                                                                      : "hierarchical_softmax"}};
}

Bags TrainedModel::bags() const {
  const Vocabulary& words = network.value().vocabulary;
  Bags bags = ngrams ? Bags(words, ngrams->ngrams, common_settings(*network).word_share.value_or(0))
                     : Bags(words);
  bags.terms = network->terms;
  return bags;
}

TrainedModel TrainedModel::with_only(WordVectors chosen) const {
  TrainedModel model(std::move(chosen));
  model.pipeline = pipeline;
  model.python_notes = python_notes;
  if (model.vectors.dimensions() == vectors.dimensions()) model.ngrams = ngrams;
  return model;
}

TrainedModel TrainedModel::edited(WordVectors now) const {
  TrainedModel model = with_only(std::move(now));
  if (model.vectors.dimensions() != vectors.dimensions()) return model;
  const auto old_words = vectors.vocabulary().words().first(vectors.size());
  const bool keeps_rows =
      std::ranges::mismatch(old_words, model.vectors.vocabulary().words()).in1 == old_words.end();
  if (keeps_rows) model.fasttext = fasttext;
  if (!network) return model;
  model.network = network;
  if (!keeps_rows) model.network->vocabulary = renamed(network->vocabulary, vectors, model.vectors);
  if (keeps_rows &&
      is_same(vectors.values(), model.vectors.values().first(vectors.values().size())))
    return model;
  pass_edits_on(model, nn::Graph::restore(network->graph), [&](Id id, Index row) {
    const std::string_view old_word = network->vocabulary.word(id);
    const auto old_row = vectors.find(old_word);
    const bool has_same_bag = !ngrams || old_word == model.vectors.word(row);
    return !old_row || !has_same_bag || !is_same(model.vectors.row(row), vectors.row(*old_row));
  });
  return model;
}

nn::Tensor TrainedModel::output_rows() const {
  const Table table = with_tables(nn::Graph::restore(network.value().graph), bags()).output_table;
  if (!table.weight) throw nn::Error("this model has no output table");
  return table.by_column ? nn::transpose(table.weight).value() : table.weight.value();
}

TrainedModel TrainedModel::with_output_rows(const nn::Tensor& rows) const {
  TrainedModel model = *this;
  const nn::Graph graph = nn::Graph::restore(network.value().graph);
  const Table table = with_tables(graph, bags()).output_table;
  table.weight.assign(table.by_column ? nn::transpose(rows).value() : rows);
  pass_edits_on(model, graph, [](Id, Index) { return true; });
  return model;
}

TrainedModel from_hashed_table(const Vocabulary& words, const nn::Tensor& table,
                               NgramLengths lengths) {
  const Ngrams ngrams{lengths, Vocabulary(), table.rows() - words.size()};
  TrainedModel model({words, Bags(words, ngrams).sums(table)});
  if (ngrams.size() > 0 && lengths.longest > 0)
    model.ngrams = {ngrams, table.row_range(words.size(), ngrams.size())};
  return model;
}

}  // namespace models
