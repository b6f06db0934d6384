#include "apps/report/report.hpp"

#include <absl/strings/str_replace.h>

#include "apps/common/terminal.hpp"
#include "apps/report/packing.hpp"
#include "apps/report/page_data.hpp"
#include "nn/graph/registry.hpp"

namespace cli {
namespace {

using nn::Index;
using nn::Json;

constexpr Index page_bytes = 4'900'000;

// The map may take two thirds of the page. The rest is for the words that can only be searched.
std::vector<Index> words_that_fit(models::Training& training) {
  const models::Snapshots& snapshots = training.snapshots();
  const models::WordVectors result = training.word_vectors();
  const models::Vocabulary& vocabulary = training.corpus().vocabulary();
  const Index values = result.dimensions() + 4 * map_axes * std::ssize(snapshots.vectors);
  const Index bytes_each = 800 + 60 * std::ssize(training.model().steps()) + values * 4 / 3;
  std::vector<Index> words;
  Index bytes = 0;
  for (const Index id : snapshots.words) {
    if (!result.find(vocabulary.word(id))) continue;
    // A long word suggests long neighbours, whose names are kept too.
    bytes += bytes_each + 12 * std::max<Index>(std::ssize(vocabulary.word(id)) - 20, 0);
    if (words.empty() || bytes < 3'400'000) words.push_back(id);
  }
  return words;
}

models::WordVectors vectors_of(models::Training& training, std::span<const Index> ids) {
  const models::WordVectors result = training.word_vectors();
  std::vector<Index> rows;
  for (const Index id : ids) rows.push_back(*result.find(training.corpus().vocabulary().word(id)));
  return result.chosen(rows);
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

// Such a list may be huge, and its first words are the likeliest to be searched for.
Json first_names(std::vector<std::string> words) {
  words.resize(std::min<std::size_t>(words.size(), 2000));
  for (std::string& word : words) word = shortened(printable(word), 100);
  return words;
}

// With every "<" escaped, no text can end the script element that holds it.
std::string script_safe(const Json& json) {
  return absl::StrReplaceAll(nn::to_text(json), {{"<", "\\u003c"}});
}

}  // namespace

Report::Report(models::Training& training)
    : training_(training),
      words_(words_that_fit(training)),
      mapped_(vectors_of(training, words_)),
      passes_(training.inspection(), words_) {
  if (mapped_.size() > most_plotted_words && mapped_.dimensions() > map_axes)
    clusters_ = tsne_map(mapped_, training.config().training.seed);
}

std::string Report::map_svg() const {
  const std::string title =
      mapped_.size() < training_.word_vectors().size()
          ? fmt::format("The {} most frequent words", nn::with_commas(mapped_.size()))
          : "Word vectors";
  if (clusters_)
    return tsne_svg(mapped_, *clusters_, title + ", each among its neighbours (t-SNE)");
  return embeddings_svg(mapped_, frequent_words(mapped_.vocabulary(), mapped_.size()), title);
}

std::vector<Reference> Report::loss_references() const {
  std::vector<Reference> lines;
  if (passes_.bounds.uniform) lines.push_back({"uniform guess", *passes_.bounds.uniform});
  if (passes_.bounds.least) lines.push_back({"least possible", *passes_.bounds.least});
  return lines;
}

void Report::write(const nn::ByteSink& sink, const std::string& program) const {
  // One part at a time, so that only one is in memory.
  const char* separator = "{";
  Index bytes = std::ssize(page_start) + std::ssize(page_end);
  const auto add = [&](const char* key, const Json& value) {
    const std::string text =
        fmt::format("{}\"{}\":{}", std::exchange(separator, ",\n"), key, script_safe(value));
    bytes += std::ssize(text);
    sink(text);
  };
  sink(page_start);
  add("version", WORDLOOM_VERSION);
  add("corpus", corpus_name(training_.config().corpus));
  add("program", printable(program));
  add("run", training_.summary());
  Json measures = Json::array();
  for (const models::Measure& measure : training_.measures())
    measures.push_back(printable(measure.phrase));
  add("measures", measures);
  const models::ModelType& type = models::model_type(training_.config().model.type);
  add("type", {{"title", type.title},
               {"task", type.task},
               {"output", training_.network().output_note},
               {"predictsNext", type.prompt && type.predicts_next}});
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
  add("dimensions", mapped_.dimensions());
  add("counts", mapped_.vocabulary().counts());
  add("map", map_data(training_, words_));
  add("clusters", clusters_ ? Json{{"places", packed(clusters_->places, 3)},
                                   {"numbers", clusters_->clusters},
                                   {"order", clusters_->order}}
                            : Json());

  const models::WordVectors vectors = training_.word_vectors();
  Names names(training_.corpus());
  for (const Index id : words_) names(id);
  add("neighbours", neighbours_data(vectors, mapped_, names));
  const models::TrainedModel model = training_.result();
  add("recommendations", recommendations_data(model, mapped_, names));
  const std::vector<std::string> listed = names.list;
  add("labels", labels_data(model));
  add("network", network_data(passes_, training_.corpus(), names));
  for (std::string& name : names.list) name = printable(name);
  add("words", names.list);
  add("stopWords", first_names(training_.corpus().pipeline().stop_words));
  std::vector<std::string> untrained;
  for (const std::string& word : training_.corpus().vocabulary().words()) {
    if (training_.untrained_words() > 0 && !vectors.find(word)) untrained.push_back(word);
  }
  add("untrained", first_names(untrained));
  add("phrasePasses", training_.corpus().pipeline().phrases.size());
  add("search", search_data(vectors, listed, std::max<Index>(page_bytes - bytes, 100'000)));
  sink("}");
  sink(page_end);
}

}  // namespace cli
