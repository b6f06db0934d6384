// The page's data, as JSON. `Data` in data.js describes it.
#include "apps/report/report.hpp"

#include <absl/strings/escaping.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <set>
#include <unordered_map>
#include <utility>

#include "apps/common/terminal.hpp"
#include "models/vectors/neighbours.hpp"
#include "models/vectors/pca.hpp"
#include "nn/graph/registry.hpp"

namespace cli {
namespace {

using nn::Index;
using nn::Json;

constexpr Index map_axes = 3;
constexpr Index values_shown = 8;  // Of a row of the input table, or of the hidden values.
constexpr Index rows_shown = 12;
constexpr Index small_table = 64;  // All its rows are shown.

std::vector<Index> words_that_fit(models::Training& training) {
  const models::Snapshots& snapshots = training.snapshots();
  const models::WordVectors result = training.word_vectors();
  std::vector<Index> words = snapshots.words;
  std::erase_if(words,
                [&](Index id) { return !result.find(training.corpus().vocabulary().word(id)); });
  const Index floats = snapshots.vectors[0].columns() + map_axes * std::ssize(snapshots.vectors);
  const Index bytes_each = 1000 + floats * 16 / 3;
  words.resize(std::min(std::max<Index>(3'600'000 / bytes_each, 1), std::ssize(words)));
  return words;
}

std::string packed(std::span<const float> values) {
  return absl::Base64Escape({reinterpret_cast<const char*>(values.data()), values.size_bytes()});
}

double rounded(double value, double steps = 1e4) { return std::round(value * steps) / steps; }

Json first_values(std::span<const float> values) {
  Json list = Json::array();
  for (const float value : values.first(std::min(values_shown, std::ssize(values))))
    list.push_back(rounded(value));
  return list;
}

// The page's own numbering: the words on the map, then those that are only named.
class Names {
 public:
  Names(const models::Corpus& corpus, std::span<const Index> mapped) : corpus_(corpus) {
    for (const Index id : mapped) (*this)(id);
  }

  Index operator()(Index id) {
    if (id < 0) return id;
    const auto [place, is_new] = places_.try_emplace(id, std::ssize(list));
    if (is_new) list.push_back(shortened(printable(corpus_.row_name(id)), 40));
    return place->second;
  }

  std::vector<std::string> list;

 private:
  const models::Corpus& corpus_;
  std::unordered_map<Index, Index> places_;
};

// Beyond three dimensions, every epoch is seen along the last one's principal components.
Json map_data(const models::Training& training, std::span<const Index> words) {
  const models::Snapshots& snapshots = training.snapshots();
  const Index dimensions = snapshots.vectors[0].columns();
  std::vector<Index> rows;
  for (const Index id : words)
    rows.push_back(std::ranges::find(snapshots.words, id) - snapshots.words.begin());
  const auto values = [&](const nn::Tensor& snapshot) {
    const models::WordVectors vectors(training.corpus().vocabulary(), snapshot.values(),
                                      dimensions);
    return dimensions > map_axes ? unit_rows(vectors, rows) : vectors.gather(rows);
  };
  std::optional<models::Pca> pca;
  if (dimensions > map_axes)
    pca = models::fit_pca(values(snapshots.vectors.back()), dimensions, map_axes);
  Json frames = Json::array();
  for (const nn::Tensor& snapshot : snapshots.vectors)
    frames.push_back(packed(pca ? pca->project(values(snapshot)) : values(snapshot)));
  return {{"axes", std::min(dimensions, map_axes)},
          {"explained", pca ? pca->explained : std::vector<double>()},
          {"epochs", snapshots.epochs},
          {"frames", std::move(frames)}};
}

// Words that were never trained are nobody's neighbours.
Json neighbours_data(models::Training& training, std::span<const Index> words, Names& name) {
  const models::Vocabulary& ids = training.corpus().vocabulary();
  const models::WordVectors vectors = training.word_vectors();
  std::vector<models::Query> queries;
  for (const Index id : words) queries.push_back({{*vectors.find(ids.word(id))}});
  Json all = Json::array();
  for (const auto& list : models::nearest_to_each(vectors, queries, 10)) {
    Json& pairs = all.emplace_back(Json::array());
    for (const auto [row, similarity] : list)
      pairs.push_back({name(*ids.find(vectors.word(row))), rounded(similarity, 1e5)});
  }
  return all;
}

Json network_data(const models::Survey& survey, Index block_rows, Names& name) {
  std::set<Index> rows;
  Json passes = Json::array();
  for (const models::Pass& pass : survey.passes) {
    Json inputs = Json::array();
    Json picked = Json::array();
    Json outcomes = Json::array();
    for (Index i = 0; i < std::min(std::ssize(pass.inputs), rows_shown); ++i)
      inputs.push_back(name(pass.inputs[i]));
    for (Index i = 0; i < std::min(std::ssize(pass.rows), rows_shown); ++i) {
      rows.insert(pass.rows[i].row);
      picked.push_back({pass.rows[i].row, rounded(pass.rows[i].weight)});
    }
    for (const auto& [word, model, corpus, is_noise] : pass.outcomes)
      outcomes.push_back({name(word), rounded(model, 1e6), rounded(corpus), is_noise ? 1 : 0});
    passes.push_back({{"inputs", std::move(inputs)},
                      {"inputCount", pass.inputs.size()},
                      {"rows", std::move(picked)},
                      {"hidden", first_values(pass.hidden)},
                      {"units", pass.hidden.size()},
                      {"outcomes", std::move(outcomes)},
                      {"examples", pass.examples},
                      {"isSample", pass.is_sample}});
  }
  const Index height = survey.table ? survey.table.rows() : 0;
  for (Index row = 0; height <= small_table && row < height; ++row) rows.insert(row);
  Json table = Json::array();
  for (const Index row : rows)
    table.push_back({row, name(row % block_rows), first_values(survey.table.row(row))});
  constexpr const char* objectives[] = {"softmax", "negative_sampling", "hierarchical_softmax",
                                        "other"};
  return {{"objective", objectives[static_cast<int>(survey.objective)]},
          {"blocks", height / block_rows},
          {"height", height},
          {"width", survey.table ? survey.table.columns() : 0},
          {"table", std::move(table)},
          {"passes", std::move(passes)}};
}

std::string corpus_name(const models::CorpusOptions& corpus) {
  std::vector<std::string> names;
  for (const nn::Path path : corpus.paths()) {
    const nn::Path name = (path.has_filename() ? path : path.parent_path()).filename();
    names.push_back(path == "-" ? "standard input" : name.string());
  }
  return shortened(printable(nn::join(names)), 60);
}

Json layers_data(const nn::Model& model) {
  Json layers = Json::array();
  for (const auto& [name, symbol, inputs] : model.steps()) {
    layers.push_back({printable(name), symbol->layer ? nn::layer_type(*symbol->layer) : "Input",
                      nn::to_string(symbol->shape)});
  }
  return layers;
}

// At most a few thousand epochs, with the first and the last among them.
Json history_data(const nn::History& history) {
  const Index count = std::ssize(history["loss"]);
  std::vector<Index> epochs;
  for (Index epoch = 1; epoch < count; epoch += nn::divide_up(count, 2000)) epochs.push_back(epoch);
  epochs.push_back(count);
  Json series = Json::object();
  for (const auto& [name, values] : history.series) {
    for (const Index epoch : epochs) series[name].push_back(rounded(values[epoch - 1], 1e6));
  }
  return {{"epochs", epochs}, {"series", std::move(series)}};
}

// With every "<" escaped, no text can end the script element that holds it.
void write_script_safe(const nn::ByteSink& sink, const Json& json) {
  const std::string text = json.dump(-1, ' ', false, Json::error_handler_t::replace);
  std::string_view rest = text;
  for (auto at = rest.find('<'); at != std::string_view::npos; at = rest.find('<')) {
    sink(rest.substr(0, at));
    sink("\\u003c");
    rest.remove_prefix(at + 1);
  }
  sink(rest);
}

}  // namespace

Report::Report(models::Training& training)
    : training_(training), words_(words_that_fit(training)), survey_(training.study(), words_) {}

std::vector<Reference> Report::loss_references() const {
  std::vector<Reference> lines;
  if (survey_.bounds.uniform) lines.push_back({"uniform guess", *survey_.bounds.uniform});
  if (survey_.bounds.least) lines.push_back({"least possible", *survey_.bounds.least});
  return lines;
}

void Report::write(const nn::ByteSink& sink) const {
  const models::Vocabulary& vocabulary = training_.corpus().vocabulary();
  const nn::Tensor rows = training_.vectors();
  const models::WordVectors vectors(vocabulary, rows.values(), rows.columns());
  Names names(training_.corpus(), words_);

  // One part at a time, so that only one is in memory.
  const char* separator = "{";
  const auto add = [&](const char* key, const Json& value) {
    sink(fmt::format("{}\"{}\":", std::exchange(separator, ",\n"), key));
    write_script_safe(sink, value);
  };
  sink(page_start);
  add("version", WORDLOOM_VERSION);
  add("corpus", corpus_name(training_.config().corpus));
  add("run", training_.summary());
  const models::ModelType& type = models::model_type(training_.config().model.type);
  add("type", {{"title", type.title}, {"task", type.task}});
  add("engine", training_.engine().facts().title);
  models::Config shown = training_.config().shareable();
  shown.training.threads = training_.config().training.threads;
  Json settings = Json::object();
  for (const auto& [key, value] : shown.flattened())
    settings[key] = shortened(printable(value), 600);
  add("settings", settings);
  add("layers", layers_data(training_.model()));
  add("history", history_data(training_.progress().history));
  Json references = Json::array();
  for (const auto& [name, value] : loss_references())
    references.push_back({{"name", name}, {"value", value}});
  add("references", references);
  add("dimensions", vectors.dimensions());
  add("vectors", packed(vectors.gather(words_)));
  add("map", map_data(training_, words_));
  add("neighbours", neighbours_data(training_, words_, names));
  add("network", network_data(survey_, training_.corpus().input_rows(), names));
  Json counts = Json::array();
  for (const Index id : words_) counts.push_back(vocabulary.count(id));
  add("counts", counts);
  add("words", names.list);
  sink("}");
  sink(page_end);
}

}  // namespace cli
