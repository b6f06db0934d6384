#include "apps/report/page_data.hpp"

#include <absl/strings/escaping.h>

#include "apps/common/terminal.hpp"
#include "models/project/pca.hpp"
#include "models/query/classifier.hpp"
#include "models/query/neighbours.hpp"
#include "models/query/text_vectors.hpp"

namespace cli {

using nn::Index;
using nn::Json;

namespace {

constexpr Index rows_shown = 20;
constexpr Index small_table = 64;  // All its rows are shown.

// The page shows two decimals.
Json short_list(std::span<const float> values, Index most = models::shown_values) {
  Json list = Json::array();
  for (const float value : values.first(std::min(most, std::ssize(values))))
    list.push_back(rounded(value, 100));
  return list;
}

std::string packed_floats(std::span<const float> values) { return packed(nn::bytes_of(values)); }

// Each row uses the whole range of its bytes. Returns the value that a byte of 1 stands for.
float append_as_bytes(std::span<const float> row, std::string& bytes) {
  float largest = 1e-30F;
  for (const float value : row) largest = std::max(largest, std::abs(value));
  for (const float value : row) bytes += static_cast<char>(std::lround(value / largest * 127));
  return largest / 127;
}

Json pass_data(const models::Pass& pass, Names& name, std::set<Index>& rows, bool has_labels) {
  Json inputs = Json::array();
  Json picked = Json::array();
  Json values = Json::array();
  Json outcomes = Json::array();
  for (Index i = 0; i < std::min(std::ssize(pass.inputs), rows_shown); ++i)
    inputs.push_back(name(pass.inputs[i]));
  for (Index i = 0; i < std::min(std::ssize(pass.rows), rows_shown); ++i) {
    rows.insert(pass.rows[i].row);
    picked.push_back({pass.rows[i].row, rounded(pass.rows[i].weight, 1000)});
  }
  for (const std::vector<float>& stage : pass.values) values.push_back(short_list(stage));
  for (const auto& [word, model, corpus, is_noise, terms, weights] : pass.outcomes)
    outcomes.push_back({has_labels ? word : name(word), rounded(model, 1e6), rounded(corpus, 1e4),
                        is_noise ? 1 : 0, short_list(terms, 64), short_list(weights)});
  return {{"inputs", std::move(inputs)}, {"inputCount", pass.inputs.size()},
          {"rows", std::move(picked)},   {"rowCount", pass.rows.size()},
          {"values", std::move(values)}, {"outcomes", std::move(outcomes)},
          {"examples", pass.examples},   {"isSample", pass.is_sample}};
}

}  // namespace

Index Names::operator()(Index id) {
  if (id < 0) return id;
  const auto [place, is_new] = places_.try_emplace(id, std::ssize(list));
  if (is_new) list.push_back(corpus_.bags().row_name(id));
  return place->second;
}

std::string packed(std::string_view bytes) {
  return absl::Base64Escape({bytes.data(), bytes.size()});
}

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
    frames.push_back(packed_floats(pca ? pca->project(values(snapshot)) : values(snapshot)));
  return {{"axes", std::min(dimensions, map_axes)},
          {"explained", pca ? pca->explained : std::vector<double>()},
          {"mean", packed_floats(pca ? pca->mean : std::vector<float>())},
          {"components", packed_floats(pca ? pca->axes : std::vector<float>())},
          {"epochs", snapshots.epochs},
          {"frames", std::move(frames)}};
}

Json neighbours_data(const models::WordVectors& vectors, const models::WordVectors& mapped,
                     Names& name) {
  std::vector<models::Query> queries;
  for (const std::string& word : mapped.vocabulary().words())
    queries.push_back({{*vectors.find(word)}});
  Json all = Json::array();
  for (const auto& list : models::nearest_to_each(vectors, queries, 10)) {
    Json& pairs = all.emplace_back(Json::array());
    for (const auto [row, similarity] : list)
      pairs.push_back({name.of(vectors.word(row)), rounded(similarity, 1000)});
  }
  return all;
}

Json labels_data(const models::TrainedModel& model) {
  Json labels = Json::array();
  if (!model.has_labels()) return labels;
  const models::Classifier classifier(model);
  for (const auto& [label, words, notes] : classifier.telling_words(10)) {
    Json telling = Json::array();
    for (const auto& [word, share] : words)
      telling.push_back({printable(word), rounded(share, 1e4)});
    labels.push_back({{"name", shortened(printable(label), 200)},
                      {"texts", classifier.labels().count(std::ssize(labels))},
                      {"words", telling}});
  }
  return labels;
}

Json network_data(const models::ForwardPasses& forward, const models::Corpus& corpus, Names& name) {
  const Index block_rows = corpus.bags().rows();
  std::set<Index> rows;
  Json passes = Json::array();
  for (const models::Pass& pass : forward.passes)
    passes.push_back(pass_data(pass, name, rows, corpus.labels().size() > 0));
  const Index height = forward.table ? forward.table.rows() : 0;
  for (Index row = 0; height <= small_table && row < height; ++row) rows.insert(row);
  Json table = Json::array();
  for (const Index row : rows)
    table.push_back({row, name(row % block_rows), short_list(forward.table.row(row))});
  constexpr const char* kinds[] = {"rows",       "product",  "bias", "sum",
                                   "activation", "one_hots", "layer"};
  Json stages = Json::array();
  for (const auto& [kind, layer, type, input, width, is_sequence, sources] : forward.stages) {
    stages.push_back({{"kind", kinds[static_cast<int>(kind)]},
                      {"layer", printable(layer)},
                      {"type", type},
                      {"input", input},
                      {"width", width},
                      {"isSequence", is_sequence},
                      {"sources", sources}});
  }
  constexpr const char* objectives[] = {"softmax", "negative_sampling", "hierarchical_softmax",
                                        "other"};
  return {{"objective", objectives[static_cast<int>(forward.objective)]},
          {"height", height},
          {"width", forward.table ? forward.table.columns() : 0},
          {"table", std::move(table)},
          {"stages", std::move(stages)},
          {"passes", std::move(passes)}};
}

Json search_data(const models::WordVectors& vectors, const std::vector<std::string>& wanted,
                 Index bytes) {
  std::vector<Index> order;
  std::vector<bool> is_taken(vectors.size());
  const auto take = [&](Index row) {
    if (!is_taken[row]) order.push_back(row);
    is_taken[row] = true;
  };
  for (const std::string& word : wanted) take(*vectors.find(word));
  for (const Index row : frequent_words(vectors.vocabulary(), vectors.size())) take(row);

  const auto name_bytes = [&](Index row) {
    return std::ssize(Json(printable(vectors.word(row))).dump()) + 1 +
           5 * std::ranges::count(vectors.word(row), '<');
  };
  // A third of the room may go to the names of words without a vector.
  Index all_names = 0;
  Index named = 0;
  const Index few = bytes / (vectors.dimensions() + 10);
  for (; named < vectors.size() && (named < few || all_names < bytes / 3); ++named)
    all_names += name_bytes(order[named]);
  for (; all_names > bytes / 2; --named) all_names -= name_bytes(order[named - 1]);
  const Index room = (bytes - all_names) * 3 / 4;
  const bool is_exact = room >= 4 * named * (vectors.dimensions() + 2);
  const Index held = is_exact ? named : std::min(room / (vectors.dimensions() + 8), named);
  const models::TextVectors texts(vectors);
  std::vector<float> factors;

  std::string values;
  Json words = Json::array();
  for (Index i = 0; i < named; ++i) {
    words.push_back(printable(vectors.word(order[i])));
    if (i >= held) continue;
    if (is_exact) values += nn::bytes_of(vectors.row(order[i]));
    factors.push_back(is_exact ? 1 : append_as_bytes(vectors.row(order[i]), values));
    factors.push_back(texts.weight(order[i]));
  }
  return {{"words", std::move(words)},
          {"isExact", is_exact},
          {"vectors", packed(values)},
          {"factors", packed_floats(factors)},
          {"averageText", packed_floats(texts.average_text())}};
}

}  // namespace cli
