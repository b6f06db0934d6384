#include "models/query/classifier.hpp"

#include <numeric>

#include "models/formats/result_files.hpp"

namespace models {
namespace {

const ModelType& labelling_type(const TrainedModel& model) {
  if (model.has_labels() && model.pipeline) return model_type(model.network->type_name());
  throw nn::Error("this model has no labels: train one with corpus.label");
}

}  // namespace

Classifier::Classifier(const TrainedModel& model)
    : type_(labelling_type(model)),
      network_(nn::Graph::restore(model.network->graph)),
      words_(model.network->vocabulary),
      labels_(model.network->labels),
      bags_(model.bags()),
      pipeline_(*model.pipeline),
      source_(model.network->source()) {
  const bool takes_bag = network_.inputs()[0]->shape.size() == 2;
  if (!type_.encode || network_.outputs()[0]->shape != nn::Shape{0, labels_.size()} ||
      takes_bag == bags_.terms.weights.empty())
    throw nn::Error("the model's network does not fit its labels and its terms");
}

nn::Tensor Classifier::probabilities(const Texts& texts) const {
  const nn::NoGradients pause;
  nn::Tensor rows =
      network_.call(type_.encode(texts, bags_, network_.inputs()[0]->shape))[0].value();
  const std::span<float> values = rows.edit();
  const auto total =
      static_cast<float>(std::reduce(labels_.counts().begin(), labels_.counts().end()));
  for (Index i = 0; i < std::ssize(texts); ++i) {
    for (Index label = 0; texts[i].empty() && label < labels_.size(); ++label)
      values[i * labels_.size() + label] = static_cast<float>(labels_.count(label)) / total;
  }
  return rows;
}

Ranking Classifier::predict(const std::string& text, Index count) const {
  Ranking ranking{text};
  Texts known(1);
  std::string line = text;
  std::ranges::replace(line, '\n', ' ');
  for (const std::string& token : Analyzer(pipeline_).tokens(line)) {
    const auto id = words_.find(token);
    id ? known[0].push_back(*id) : ranking.notes.unknown.push_back(token);
  }
  const nn::Tensor shares = probabilities(known);
  const auto share = [&](Index label) { return shares.values()[label]; };
  for (const Index label : nn::top_ids(nn::in_order(labels_.size()), count, share))
    ranking.words.emplace_back(labels_.word(label), share(label));
  return ranking;
}

std::vector<Ranking> Classifier::telling_words(Index count) const {
  Texts alone;
  // A word such as "and" has so little weight that it says nothing once it has company.
  const std::vector<float>& weights = bags_.terms.weights;
  const double least =
      std::reduce(weights.begin(), weights.end(), 0.0) / 4 / static_cast<double>(weights.size());
  for (const Index word : frequent_words(words_, 5000)) {
    if (weights.empty() || weights[word] >= least) alone.push_back({static_cast<Id>(word)});
  }
  if (alone.empty()) alone.push_back({0});
  const nn::Tensor shares = probabilities(alone);
  std::vector<Ranking> lists;
  for (Index label = 0; label < labels_.size(); ++label) {
    Ranking& list = lists.emplace_back(Ranking{std::string(labels_.word(label))});
    const auto share = [&](Index row) { return shares.row(row)[label]; };
    for (const Index row : nn::top_ids(nn::in_order(std::ssize(alone)), count, share)) {
      const bool speaks_for_it = share(row) * static_cast<float>(labels_.size()) > 1;
      if (speaks_for_it) list.words.emplace_back(words_.word(alone[row][0]), share(row));
    }
  }
  return lists;
}

Scan Classifier::read(CorpusOptions source, const Supply& supply,
                      const std::function<void(Index)>& progress) const {
  if (source.labels == Labels::none) source.labels = Labels::ignored;
  source.has_inherited_column = !source.column && !source.label;
  if (!source.paths().empty() && source.format != CorpusFormat::text) {
    if (!source.column) source.column = source_.column;
    if (!source.label) source.label = source_.label;
  }
  return scan_through(pipeline_, std::move(source), supply, skip_results, progress);
}

void Classifier::predict_each(const Scan& records, const Sink& sink) const {
  std::vector<Id> ids;
  for (Id id = 0; id < records.words.size(); ++id)
    ids.push_back(words_.find(records.words.word(id)).value_or(-1));
  Texts texts;
  std::size_t longest = 1;
  const auto flush = [&] {
    if (texts.empty()) return;
    const nn::Tensor rows = probabilities(texts);
    for (Index i = 0; i < rows.rows(); ++i) sink(rows.row(i), std::ssize(texts[i]));
    texts.clear();
    longest = 1;
  };
  // Layers keep values for each word of a batch, and for its padding.
  const std::size_t most_words = bags_.terms.weights.empty() ? 1 << 14 : 1 << 20;
  records.for_each_record([&](std::span<const Id> record) {
    if ((texts.size() + 1) * std::max(longest, record.size()) > most_words || texts.size() == 4096)
      flush();
    longest = std::max(longest, record.size());
    std::vector<Id>& text = texts.emplace_back();
    for (const Id id : record) {
      if (ids[id] >= 0) text.push_back(ids[id]);
    }
  });
  flush();
}

}  // namespace models
