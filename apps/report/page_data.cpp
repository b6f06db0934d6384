#include "apps/report/page_data.hpp"

#include "apps/common/terminal.hpp"
#include "apps/report/packing.hpp"
#include "models/project/pca.hpp"
#include "models/query/classifier.hpp"
#include "models/query/neighbours.hpp"
#include "models/query/predictor.hpp"
#include "models/query/text_vectors.hpp"

namespace cli {

using nn::Index;
using nn::Json;

namespace {

constexpr Index inputs_shown = 40;
constexpr Index rows_shown = 12;   // Or all of the word's own, up to a small table's.
constexpr Index small_table = 64;  // All its rows are shown.

// The page shows two decimals.
Json short_list(std::span<const float> values, Index most = models::shown_values,
                double steps = 100) {
  Json list = Json::array();
  for (const float value : values.first(std::min(most, std::ssize(values))))
    list.push_back(rounded(value, steps));
  return list;
}

// Lists take half the room of objects. data.js gives their parts names.
Json pass_data(const models::Pass& pass, Names& name, std::set<Index>& rows, bool has_labels,
               bool is_small) {
  Json inputs = Json::array();
  Json picked = Json::array();
  Json values = Json::array();
  Json outcomes = Json::array();
  for (Index i = 0; i < std::min(std::ssize(pass.inputs), inputs_shown); ++i)
    inputs.push_back(name(pass.inputs[i]));
  const Index most_rows =
      is_small ? small_table : std::clamp(pass.own_rows, rows_shown, small_table);
  for (Index i = 0; i < std::min(std::ssize(pass.rows), most_rows); ++i) {
    rows.insert(pass.rows[i].row);
    picked.push_back({pass.rows[i].row, rounded(pass.rows[i].weight, 1000)});
  }
  for (const std::vector<float>& stage : pass.values) values.push_back(short_list(stage));
  for (const auto& [word, model, corpus, is_noise, terms, weights] : pass.outcomes)
    outcomes.push_back({has_labels ? word : name(word), rounded(model, 1e6), rounded(corpus, 1e4),
                        is_noise ? 1 : 0, short_list(terms, 64, pass.exp_sum > 0 ? 1e4 : 100),
                        short_list(weights)});
  return {std::move(inputs),
          pass.inputs.size(),
          pass.padding,
          std::move(picked),
          pass.own_rows,
          pass.rows.size(),
          std::move(values),
          std::move(outcomes),
          nn::parse_double(fmt::format("{:.6g}", std::min(pass.exp_sum, 1e300))),
          pass.examples,
          pass.is_sample ? 1 : 0};
}

Json rankings_data(const std::vector<models::Ranking>& lists, double steps, Names& name) {
  Json all = Json::array();
  for (const models::Ranking& list : lists) {
    Json& pairs = all.emplace_back(Json::array());
    for (const auto& [word, score] : list.words)
      pairs.push_back({name.of(word), rounded(score, steps)});
  }
  return all;
}

}  // namespace

Index Names::operator()(Index id) {
  if (id < 0) return id;
  const auto [place, is_new] = places_.try_emplace(id, std::ssize(list));
  if (is_new) list.push_back(corpus_.bags().row_name(id));
  return place->second;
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
    frames.push_back(packed(pca ? pca->project(values(snapshot)) : values(snapshot),
                            words.size() > 500 ? 2 : 4));
  return {{"axes", std::min(dimensions, map_axes)},
          {"explained", pca ? pca->explained : std::vector<double>()},
          {"mean", packed(pca ? pca->mean : std::vector<float>())},
          {"components", packed(pca ? pca->axes : std::vector<float>())},
          {"epochs", snapshots.epochs},
          {"frames", std::move(frames)}};
}

Json neighbours_data(const models::WordVectors& vectors, const models::WordVectors& mapped,
                     Names& name) {
  std::vector<models::Query> queries;
  for (const std::string& word : mapped.vocabulary().words())
    queries.push_back({{*vectors.find(word)}});
  std::vector<models::Ranking> lists;
  for (const auto& found : models::nearest_to_each(vectors, queries, 10)) {
    models::Ranking& list = lists.emplace_back();
    for (const auto [row, similarity] : found)
      list.words.emplace_back(vectors.word(row), similarity);
  }
  return rankings_data(lists, 1000, name);
}

Json recommendations_data(const models::TrainedModel& model, const models::WordVectors& mapped,
                          Names& name) {
  if (!model.has_items() || !model.can_predict() || model.network->type()->predicts_next)
    return Json::array();
  std::vector<Index> rows;
  for (const std::string& item : mapped.vocabulary().words())
    rows.push_back(*model.vectors.find(item));
  return rankings_data(models::Predictor(model).predict_for_each(rows, 10), 1e4, name);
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
    passes.push_back(
        pass_data(pass, name, rows, corpus.labels().size() > 0, forward.passes.size() <= 200));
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

  // A third of the room may go to the names of words without a vector.
  const Index width = vectors.dimensions();
  std::string names;
  Index named = 0;
  Index bytes_for_names = 0;
  for (Index spent = 0; named < vectors.size(); ++named) {
    const std::string name = printable(vectors.word(order[named])) + " ";
    spent += std::ssize(name) + 5 * std::ranges::count(name, '<') + std::ranges::count(name, '"') +
             std::ranges::count(name, '\\');
    if (spent > (named < bytes / (width + 12) ? bytes / 2 : bytes / 3)) break;
    names += name;
    names.back() = '\x7f';  // No printable name has it, and JSON does not escape it.
    bytes_for_names = spent;
  }
  // As many words as possible come before more digits.
  constexpr Index bytes_besides = 5;  // A vector's scale, and its weight in a sentence.
  const Index room = bytes - bytes_for_names;
  const auto digits = static_cast<int>(
      std::clamp<Index>((room / std::max<Index>(named, 1) - bytes_besides) / width, 1, 4));
  const Index held = std::min(room / (digits * width + bytes_besides), named);

  const models::TextVectors texts(vectors);
  std::string values;
  std::vector<float> weights;
  for (const Index row : std::span(order).first(held)) {
    values += packed(vectors.row(row), digits);
    weights.push_back(texts.weight(row));
  }
  return {{"names", std::move(names)},
          {"digits", digits},
          {"vectors", std::move(values)},
          {"weights", packed(weights, 3)},
          {"averageText", packed(texts.average_text())}};
}

}  // namespace cli
