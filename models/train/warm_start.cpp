#include "models/train/warm_start.hpp"

#include <nlohmann/json.hpp>
#include <numeric>

#include "models/corpus/builder.hpp"
#include "models/formats/model_file.hpp"
#include "models/formats/pipeline_file.hpp"
#include "models/query/lexicon.hpp"
#include "models/train/extension.hpp"
#include "models/train/inherit.hpp"
#include "models/training.hpp"
#include "nn/io/safetensors.hpp"

namespace models {
namespace {

// A converted model has only its token rules.
Config old_config(const VectorFile& file) {
  if (file.metadata.contains("config")) return stored_config(*file.model);
  Config config;
  config.merge({{"corpus", nn::parse_json(file.metadata.at("tokenizer"), file.model->source)}},
               "/");
  return config;
}

// Copies a weight if it still fits. In a table, each old word goes to its new id, in each block.
bool copy_weight(const nn::Safetensors& file, const std::string& name, const nn::Variable& weight,
                 const Table* table, std::span<const Id> new_ids, Index words) {
  const nn::Shape& stored = file.array(name, "F32").shape;
  if (table == nullptr) {
    if (stored == weight.shape()) weight.assign(nn::stored_tensor(file, name));
    return stored == weight.shape();
  }
  const Index old_words = std::ssize(new_ids);
  nn::Shape old_shape = weight.shape();
  Index& extent = table->by_column ? old_shape.back() : old_shape.front();
  extent = extent / words * old_words;
  if (stored != old_shape) return false;
  const Index columns = weight.value().columns();
  const auto to = weight.edit();
  const auto from = file.values<float>(name);
  for (Index r = 0; r < std::ssize(from) / stored.back(); ++r) {
    for (Index c = 0; c < stored.back(); ++c) {
      const Index at = table->by_column ? c : r;
      const Id id = new_ids[at % old_words];
      const Index moved = at / old_words * words + id;
      if (id >= 0)
        to[table->by_column ? r * columns + moved : moved * columns + c] =
            from[r * stored.back() + c];
    }
  }
  return true;
}

}  // namespace

WarmStart::WarmStart(Config& config, const GivenStart& start, bool resumes_format_1)
    : path_(*config.training.start_from),
      file_(start.model),
      goes_on_(start.keeps_vocabulary),
      spares_old_words_(start.spares_old_words) {
  if (file_.metadata.contains("tokenizer")) inherit_model(config, old_config(file_));
  if (!config.model.layers && !config.model.dimensions)
    config.model.dimensions = file_.vectors.dimensions();
  if (!file_.metadata.contains("tokenizer")) return;
  // A run of format 1 did not join the old model's phrases, and must go on with the same corpus.
  if (!resumes_format_1) {
    Pipeline pipeline = read_pipeline(*file_.model).value();
    if (config.corpus.phrases.passes != 0) phrases_ = std::move(pipeline.phrases);
    if (file_.metadata.contains("stop_words") &&
        !config.chosen_keys().contains("corpus.stop_words"))
      config.corpus.stop_words = pipeline.stop_words;
  }
  TokenizerOptions rules = config.corpus.resolved().tokenizer;
  rules.separator.reset();  // It is the file's, and changes no item.
  const nn::Json now = nn::write_fields([&](nn::Fields& fields) { rules.fields(fields); });
  const nn::Json before = nn::parse_json(file_.metadata["tokenizer"], path_.string());
  for (const auto& [key, value] : now.items()) {
    if (!before.contains(key) || before[key] == value) continue;
    throw nn::Error("{} was trained with corpus.{} set to {}, not {}, so its words would not match",
                    path_.string(), key, before[key].dump(), value.dump());
  }
}

bool WarmStart::is_trained() const {
  const auto run = file_.metadata.find("run");
  if (run == file_.metadata.end()) return true;
  // A vocabulary that was updated, and not yet trained again, still has its old vectors.
  const nn::Json summary = nn::parse_json(run->second, path_.string());
  return summary.contains("final_loss") || summary.contains("matched_words");
}

Index WarmStart::match(const Scan& scan, Index min_count) {
  const WordVectors old = file_.vectors;
  Index matched = 0;
  std::vector<Id> missing;
  std::vector<bool> is_used(old.size());
  for (Id id = 0; id < std::ssize(scan.counts); ++id) {
    if (scan.counts[id] == 0) continue;
    if (const auto row = old.find(scan.words.word(id))) {
      is_used[*row] = true;
      ++matched;
    } else {
      missing.push_back(id);
    }
  }
  if (file_.metadata.contains("tokenizer")) return matched;

  // The most frequent spelling takes over a row that no word has; any other gets a copy.
  std::ranges::sort(missing, {},
                    [&](Id id) { return std::pair(-scan.counts[id], scan.words.word(id)); });
  const Lexicon lexicon(file_);
  std::vector<std::string> words(old.vocabulary().words().begin(), old.vocabulary().words().end());
  std::vector<Index> rows(words.size());
  std::iota(rows.begin(), rows.end(), 0);
  const Index exact = matched;
  for (const Id id : missing) {
    const auto row = lexicon.find(scan.words.word(id));
    if (!row || (is_used[*row] && scan.counts[id] < min_count)) continue;
    if (is_used[*row]) rows.push_back(*row);
    (is_used[*row] ? words.emplace_back() : words[*row]) = scan.words.word(id);
    is_used[*row] = true;
    ++matched;
  }
  if (matched > exact)
    file_.vectors = WordVectors::owning(Vocabulary(words), old.gather(rows), old.dimensions());
  return matched;
}

Index WarmStart::uncounted_words() const {
  const auto counts = vocabulary().counts();
  if (std::ranges::count(counts, 0) == std::ssize(counts)) return file_.vectors.size();
  const auto stored = file_.metadata.find("uncounted_words");
  return stored == file_.metadata.end()
             ? 0
             : nn::parse_json(stored->second, path_.string()).get<Index>();
}

RateScales WarmStart::copy_into(const Task& task, const Network& network,
                                const nn::Model& model) const {
  const WordVectors& vectors = file_.vectors;
  const nn::Variable& input = network.input_table.weight;
  if (vectors.dimensions() != input.shape()[1]) {
    throw nn::Error("{} has vectors of {} dimensions, and this model of {}", path_.string(),
                    vectors.dimensions(), input.shape()[1]);
  }
  std::ranges::copy(vectors.values(), input.edit().begin());
  const bool has_network = file_.metadata.contains("graph") && file_.metadata.contains("config");
  if (!has_network && task.config.model.vectors == VectorSource::output)
    throw nn::Error("{} gives only input rows, so model.vectors cannot be \"output\"",
                    path_.string());
  const bool has_output = has_network && copy_weights(task, network, model);

  RateScales rate_scales = rates_by_evidence(task, uncounted_words());
  if (!spares_old_words_) std::ranges::fill(rate_scales.input, 1.0F);
  if (!has_output || !spares_old_words_) rate_scales.output.clear();
  // These keep the vectors that users saw, even where those were not the input rows.
  const bool is_frozen = *task.config.training.freeze;
  if (is_frozen || ((!has_output || goes_on_) && task.config.model.vectors == VectorSource::input))
    std::ranges::copy(vectors.values(), input.edit().begin());
  // Bags of rows are not copied, but made anew from the vectors, less any output rows in those.
  // So are the rows of a model in memory, whose user may have changed its vectors.
  const bool is_remade = task.corpus.subwords() || vectors.ngrams() || goes_on_;
  if (is_remade && has_output && task.config.model.vectors == VectorSource::sum &&
      !network.output_table.by_column) {
    const auto outputs = network.output_table.weight.value().values();
    std::ranges::transform(vectors.values(), outputs, input.edit().begin(), std::minus());
  }
  if (is_frozen) std::fill_n(rate_scales.input.begin(), vectors.size(), 0.0F);

  if (!has_output || file_.metadata.contains("uncounted_words"))
    adopt_foreign_rows(task, network, has_output, rate_scales);
  if (const auto& subwords = task.corpus.subwords())
    spread_over_ngrams(*subwords, vectors, input, rate_scales.input);
  if (std::ranges::count(rate_scales.input, 1.0F) == std::ssize(rate_scales.input))
    rate_scales.input.clear();
  return rate_scales;
}

// For input rows that word2vec did not make together with the output rows.
void WarmStart::adopt_foreign_rows(const Task& task, const Network& network, bool has_output,
                                   RateScales& rate_scales) const {
  const nn::Variable& input = network.input_table.weight;
  const Index old_words = file_.vectors.size();
  const RowSummary rows(input.value(), old_words, task.corpus);
  const auto recipe = fused_recipe(task.config.model.type);
  if (!recipe || task.config.model.layers || !(rows.length > 0)) return;
  rate_scales.foreign_length = rows.length;
  // A new word's random start may be far too long beside them.
  for (Index id = old_words; id < input.shape()[0]; ++id)
    std::ranges::copy(rows.mean, input.edit().begin() + id * input.shape()[1]);
  const bool is_guessed = network.loss.objective == Objective::negative_sampling &&
                          task.config.model.vectors == VectorSource::input;
  // The guess is good, and the text may be short, so the output rows learn slowly.
  rate_scales.output.assign(task.words(), is_guessed ? 0.05F : 1);
  if (is_guessed && !has_output)
    guess_output_rows(task, network, old_words, rows, recipe->averages_context ? 15 : 6);
}

// Returns whether the output table was among them.
bool WarmStart::copy_weights(const Task& task, const Network& network,
                             const nn::Model& model) const {
  const nn::Safetensors& old = *file_.model;
  const Vocabulary old_words = read_network_vocabulary(old);
  std::vector<Id> new_ids;
  for (const std::string& word : old_words.words())
    new_ids.push_back(vocabulary().find(word).value_or(-1));
  const bool same_output = stored_config(old).model.output == task.config.model.output;
  bool has_output = false;
  for (const auto& step : model.steps()) {
    const auto& layer = step.symbol->layer;
    if (!layer || (!same_output && step.symbol == network.output)) continue;
    for (const auto& weight : layer->weights()) {
      const std::string name = "weights/" + step.name + "/" + weight.name;
      const Table* rows = network.table_of(weight.variable);
      // The Huffman tree changes with the counts, so the rows of its nodes mean nothing any more.
      const bool is_stale =
          !weight.learned || (rows != nullptr && rows->rows == Table::Rows::nodes && !goes_on_);
      const bool is_bags = rows == &network.input_table && task.corpus.subwords();
      if (!old.arrays.contains(name) || is_stale || is_bags) continue;
      const bool fits = copy_weight(old, name, weight.variable, rows, new_ids, task.words());
      has_output |= fits && rows == &network.output_table;
    }
  }
  return has_output;
}

}  // namespace models
