#include "models/train/warm_start.hpp"

#include <nlohmann/json.hpp>
#include <numeric>

#include "models/corpus/builder.hpp"
#include "models/query/lexicon.hpp"
#include "models/train/extension.hpp"
#include "models/types/vector_source.hpp"

namespace models {
namespace {

// The separator is left out: it is the file's, and changes no item.
nn::Json token_rules(TokenizerOptions rules) {
  rules.lowercase = rules.lowercases();
  rules.separator.reset();
  return nn::write_fields([&](nn::Fields& fields) { rules.fields(fields); });
}

// Gives each old word's row, or column, to its new id. A table may be several blocks of `stride`
// rows, with the words first in each. Returns false if the shapes do not fit.
bool copy_table(const nn::Tensor& old, std::span<const Id> new_ids, const Table& table,
                Index stride) {
  const Index old_words = std::ssize(new_ids);
  nn::Shape old_shape = table.weight.shape();
  Index& extent = table.by_column ? old_shape.back() : old_shape.front();
  extent = extent / stride * old_words;
  if (old.shape() != old_shape) return false;
  const Index columns = table.weight.value().columns();
  const std::span<float> to = table.weight.edit();
  for (Index r = 0; r < old.rows(); ++r) {
    for (Index c = 0; const float value : old.row(r)) {
      const Index at = table.by_column ? c : r;
      const Id id = new_ids[at % old_words];
      const Index moved = at / old_words * stride + id;
      if (id >= 0) to[table.by_column ? r * columns + moved : moved * columns + c] = value;
      ++c;
    }
  }
  return true;
}

}  // namespace

WarmStart::WarmStart(std::string path, const GivenStart& start)
    : path_(std::move(path)),
      old_(start.model),
      keeps_vocabulary_(start.keeps_vocabulary),
      spares_old_words_(start.spares_old_words),
      word_rates_(start.word_rates),
      is_trained_(!old_.network || old_.network->is_trained) {
  if (old_.has_labels())
    throw nn::Error(
        "{} is a classifier, which cannot be extended: train on the old rows and the new ones "
        "together",
        path_);
  if (old_.network) uncounted_words_ = old_.network->uncounted_words;
  if (std::ranges::count(vocabulary().counts(), 0) == vocabulary().size())
    uncounted_words_ = vocabulary().size();
}

SettingList WarmStart::settings_for(const Config& config) const {
  SettingList settings;
  const auto offer = [&](const std::string& key, const nn::Json& value) {
    settings.emplace_back(key, value.dump());
  };
  if (const auto& pipeline = old_.pipeline) {
    const nn::Json rules = token_rules(pipeline->tokenizer);
    for (const auto& [key, value] : rules.items()) offer("corpus." + key, value);
    if (pipeline->tokenizer.separator && !config.corpus.group_by)
      offer("corpus.separator", *pipeline->tokenizer.separator);
    offer("corpus.stop_words", pipeline->stop_words);
  }
  offer("model.dimensions", old_.vectors.dimensions());
  if (old_.ngrams) {
    const auto& [lengths, listed, buckets] = old_.ngrams->ngrams;
    offer("model.subwords", true);
    offer("model.min_ngram", std::max(lengths.shortest, 1));
    offer("model.max_ngram", lengths.longest);
    if (buckets > 0) offer("model.buckets", buckets);
  }
  SettingList network;
  if (old_.fasttext) network = old_.fasttext->network_settings();
  const bool is_any_type = config.model.type.empty() && !config.corpus.label;
  const bool is_same_type =
      old_.network && (is_any_type || type_name(config) == old_.network->type_name());
  if (is_same_type) network = Config::stored(old_.network->config).flattened();
  std::ranges::copy_if(network, std::back_inserter(settings),
                       [](const auto& one) { return one.first.starts_with("model."); });
  return settings;
}

double WarmStart::typical_length(const Corpus& corpus) const {
  const WordVectors& old = old_.vectors;
  const auto table = nn::Tensor::view({old.size(), old.dimensions()}, old.values(), {});
  return RowSummary(table, old.size(), corpus).length;
}

void WarmStart::check_tokenizer(const TokenizerOptions& rules) const {
  if (!old_.pipeline) return;
  const nn::Json before = token_rules(old_.pipeline->tokenizer);
  const nn::Json now = token_rules(rules);
  for (const auto& [key, value] : now.items()) {
    if (before[key] == value) continue;
    throw nn::Error("{} was trained with corpus.{} set to {}, not {}, so its words would not match",
                    path_, key, before[key].dump(), value.dump());
  }
}

void WarmStart::match(const Scan& scan, Index min_count, bool is_exact) {
  const WordVectors old = old_.vectors;
  std::vector<Id> missing;
  std::vector<bool> is_used(old.size());
  for (Id id = 0; id < std::ssize(scan.counts); ++id) {
    if (scan.counts[id] == 0) continue;
    if (const auto row = old.find(scan.words.word(id))) {
      is_used[*row] = true;
      ++matched_words_;
    } else {
      missing.push_back(id);
    }
  }
  if (old_.pipeline || is_exact) return;

  // The most frequent spelling takes over a row that no word has; any other gets a copy.
  std::ranges::sort(missing, {},
                    [&](Id id) { return std::pair(-scan.counts[id], scan.words.word(id)); });
  const Lexicon lexicon((TrainedModel(old)));  // With n-grams, it would not try other spellings.
  std::vector<std::string> words(old.vocabulary().words().begin(), old.vocabulary().words().end());
  std::vector<Index> rows(words.size());
  std::iota(rows.begin(), rows.end(), 0);
  const Index exact = matched_words_;
  for (const Id id : missing) {
    const auto row = lexicon.find(scan.words.word(id));
    if (!row || (is_used[*row] && scan.counts[id] < min_count)) continue;
    if (is_used[*row]) rows.push_back(*row);
    (is_used[*row] ? words.emplace_back() : words[*row]) = scan.words.word(id);
    is_used[*row] = true;
    ++matched_words_;
  }
  if (matched_words_ == exact) return;
  old_.vectors = WordVectors::owning(Vocabulary(words), old.gather(rows), old.dimensions());
  uncounted_words_ = old_.vectors.size();
}

RateScales WarmStart::copy_into(const Task& task, const Network& network, const nn::Model& model) {
  const WordVectors& vectors = old_.vectors;
  const nn::Variable& input = network.input_table.weight;
  const VectorSource source = *task.config.model.vectors;
  if (vectors.dimensions() != input.shape()[1]) {
    throw nn::Error("{} has vectors of {} dimensions, and this model of {}", path_,
                    vectors.dimensions(), input.shape()[1]);
  }
  if (!old_.network && source == VectorSource::output)
    throw nn::Error("{} gives only input rows, so model.vectors cannot be \"output\"", path_);

  // Each old word's own row first gets the sum of its bag, which is spread over the bag at the end.
  std::ranges::copy(vectors.values(), input.edit().begin());
  const bool has_output =
      old_.network ? copy_weights(task, network, model) : copy_fasttext_output(task, network);
  // Where the old network cannot go on as it was, the new one starts at the vectors that users saw.
  const bool is_frozen = *task.config.training.freeze;
  const bool is_other_type = old_.network && old_.network->type_name() != task.config.model.type;
  if (is_frozen || (shows_input_rows(source) && (!has_output || is_other_type))) {
    const Bags plain(task.corpus.vocabulary());
    const auto tables = WordTables::of(network, plain, source);
    for (Id id = 0; id < vectors.size(); ++id) tables.set_vector(id, vectors.row(id));
  } else {
    starts_at_old_vectors_ = old_.network ? source == old_.network->vector_source()
                                          : !has_output || source == VectorSource::input;
  }

  RateScales rates = rates_by_evidence(task, uncounted_words_);
  if (!spares_old_words_) std::ranges::fill(rates.input, 1.0F);
  // What the words mean for the labels is new, however well they were known.
  if (task.corpus.labels().size() > 0)
    rates.input.assign(task.corpus.bags().rows(), 1 / network.input_scale);
  if (!has_output || !spares_old_words_) rates.output.clear();
  if (is_frozen) std::fill_n(rates.input.begin(), vectors.size(), 0.0F);
  // A Huffman tree starts afresh, but its input rows have the right scale.
  const bool is_same_network =
      old_.network && !is_other_type && old_.network->output() == task.config.model.output;
  if ((!has_output && !is_same_network) || uncounted_words_ > 0)
    adopt_foreign_rows(task, network, has_output, rates);
  // A sum moves with its output row too.
  if (!word_rates_.empty() && source == VectorSource::sum) rates.output.resize(task.words(), 1);
  for (Id id = 0; id < task.words() && !word_rates_.empty(); ++id) {
    rates.input[id] *= word_rates_.at(id);
    if (source == VectorSource::sum) rates.output[id] *= word_rates_[id];
  }
  if (!task.corpus.bags().are_plain())
    spread_over_ngrams(task.corpus.bags(), old_, network, rates.input);
  if (std::ranges::count(rates.input, 1.0F) == std::ssize(rates.input)) rates.input.clear();
  old_ = old_.with_only(vectors);
  old_.ngrams.reset();
  return rates;
}

// For input rows that word2vec did not make together with the output rows.
void WarmStart::adopt_foreign_rows(const Task& task, const Network& network, bool has_output,
                                   RateScales& rates) const {
  const nn::Variable& input = network.input_table.weight;
  const Index old_words = old_.vectors.size();
  const RowSummary rows(input.value(), old_words, task.corpus);
  if (!network.self_score || !(rows.length > 0)) return;
  rates.foreign_length = rows.length;
  // A new word's random start may be far too long beside them.
  for (Index id = old_words; id < input.shape()[0]; ++id)
    std::ranges::copy(rows.mean, input.edit().begin() + id * input.shape()[1]);
  const bool is_guessed = network.loss.objective == Objective::negative_sampling &&
                          task.config.model.vectors == VectorSource::input;
  // The guess is good, and the text may be short, so the output rows learn slowly.
  rates.output.assign(task.words(), is_guessed ? 0.05F : 1);
  if (is_guessed && !has_output) guess_output_rows(task, network, old_words, rows);
}

// Returns whether the output table was among them.
bool WarmStart::copy_weights(const Task& task, const Network& network,
                             const nn::Model& model) const {
  const TrainedNetwork& old = *old_.network;
  std::vector<Id> new_ids;
  for (const std::string& word : old.vocabulary.words())
    new_ids.push_back(vocabulary().find(word).value_or(-1));
  const bool has_same_output = old.output() == task.config.model.output;
  // The Huffman tree follows the counts, so with other counts its nodes mean something else.
  const bool has_same_tree =
      keeps_vocabulary_ && std::ranges::equal(old.vocabulary.words(), vocabulary().words());
  const Bags old_bags = old_.bags();
  bool has_output = false;
  for (const auto& step : model.steps()) {
    const auto& layer = step.symbol->layer;
    if (!layer || (!has_same_output && step.symbol == network.output)) continue;
    for (const auto& weight : layer->weights()) {
      const auto found = old.graph.weights.find(step.name + "/" + weight.name);
      if (!weight.learned || found == old.graph.weights.end()) continue;
      const nn::Tensor& values = found->second;
      const Table* table = network.table_of(weight.variable);
      if (table == nullptr) {
        if (values.shape() == weight.variable.shape()) weight.variable.assign(values);
      } else if (table == &network.input_table) {
        const bool is_bags = values.rank() == 2 && values.rows() == old_bags.rows();
        copy_table(is_bags ? old_bags.sums(values) : values, new_ids, *table,
                   task.corpus.bags().rows());
      } else if (table->rows == Table::Rows::words || has_same_tree) {
        has_output |=
            copy_table(values, new_ids, *table, task.words()) && table == &network.output_table;
      }
    }
  }
  return has_output;
}

bool WarmStart::copy_fasttext_output(const Task& task, const Network& network) const {
  const SettingList same_network{{"model.type", task.config.model.type},
                                 {"model.output", "negative_sampling"}};
  if (!old_.fasttext || network.loss.objective != Objective::negative_sampling ||
      !network.self_score || old_.fasttext->network_settings() != same_network ||
      old_.fasttext->output.rows() > old_.vectors.size())
    return false;
  std::vector<Id> ids(old_.fasttext->output.rows());
  std::iota(ids.begin(), ids.end(), 0);
  return copy_table(old_.fasttext->output, ids, network.output_table, task.words());
}

void WarmStart::restore_untouched(const Task& task, nn::Tensor& vectors) const {
  const WordVectors& old = old_.vectors;
  if (!starts_at_old_vectors_ || vectors.columns() != old.dimensions()) return;
  for (Index row = 0; row < old.size(); ++row) {
    const bool is_untouched = *task.config.training.freeze || task.corpus.counts()[row] == 0;
    if (is_untouched && nn::bytes_of(vectors.row(row)) != nn::bytes_of(old.row(row)))
      std::ranges::copy(old.row(row), vectors.edit().begin() + row * vectors.columns());
  }
}

std::vector<Measure> WarmStart::movement(const Corpus& corpus, const WordVectors& now) const {
  const WordVectors& old = old_.vectors;
  std::vector<Neighbour> kept;
  double sum = 0;
  for (Index row = 0; row < old.size() && now.dimensions() == old.dimensions(); ++row) {
    const auto new_row = now.find(old.word(row));
    if (corpus.counts()[row] == 0 || unit_scale(old.row(row)) == 0 || !new_row) continue;
    sum += kept.emplace_back(Neighbour{row, cosine(old.row(row), now.row(*new_row))}).similarity;
  }
  if (kept.empty()) return {};
  const double mean = sum / static_cast<double>(kept.size());
  const auto [row, least] = std::ranges::min(kept, {}, &Neighbour::similarity);
  return {
      {"old_words_similarity", mean,
       fmt::format("the matched words keep a mean cosine of {:.3f} to their old vectors", mean)},
      {"least_old_word_similarity", least,
       fmt::format("and \"{:.30}\" the least: {:.3f}", old.word(row), least)}};
}

}  // namespace models
