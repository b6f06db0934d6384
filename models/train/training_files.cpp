// What a Training writes and reads back. docs/formats.md describes the files.
#include <nlohmann/json.hpp>

#include "models/formats/model_file.hpp"
#include "models/formats/pipeline_file.hpp"
#include "models/model/ngram_vectors.hpp"
#include "models/train/preparation.hpp"
#include "models/training.hpp"

namespace models {
namespace {

// A file's name need not be UTF-8.
std::string text_of(const nn::Json& json) {
  return json.dump(-1, ' ', false, nn::Json::error_handler_t::replace);
}

// The settings that decide the result. Where a file lies does not; the corpus is compared by
// content.
std::map<std::string, std::string> deciding(const Config& config) {
  std::map<std::string, std::string> settings;
  for (const auto& [key, value] : config.flattened()) settings[key] = value;
  for (const char* key : {"corpus.path", "training.threads", "training.checkpoint_seconds"})
    settings.erase(key);
  if (config.corpus.stop_file()) settings["corpus.stop_words"] = "a file";
  for (const char* key :
       {"training.start_from", "evaluation.analogies", "evaluation.pairs", "evaluation.sessions"}) {
    if (settings.contains(key)) settings[key] = "a file";
  }
  return settings;
}

std::vector<std::string> changes(const Config& before, const Config& now) {
  auto old = deciding(before);
  auto present = deciding(now);
  for (const auto& [key, value] : old) present.try_emplace(key, "unset");
  std::vector<std::string> found;
  for (const auto& [key, value] : present) {
    const std::string& was = old.try_emplace(key, "unset").first->second;
    if (was != value)
      found.push_back(fmt::format("{} was {:.80} and is now {:.80}", key, was, value));
  }
  return found;
}

std::string describe(const Corpus& corpus) {
  return fmt::format("{} tokens of {} words with the fingerprint {:016x}", corpus.tokens().kept,
                     corpus.vocabulary().size(), corpus.fingerprint());
}

}  // namespace

Config stored_config(const nn::Safetensors& file) {
  Config config;
  config.merge(nn::parse_json(file.text("config"), file.source), "/");
  return config;
}

nn::Json Training::summary() const {
  const TokenCounts& tokens = corpus().tokens();
  const Engine::Facts& facts = engine_->facts();
  nn::Json json = {{"engine", facts.name},
                   {"reproducible", reproducible_},
                   {"vocabulary_size", task().words() - untrained_words()},
                   {"untrained_words", untrained_words()},
                   {"tokens", tokens.kept},
                   {"token_counts",
                    {{"read", tokens.read},
                     {"stopped", tokens.stopped},
                     {"filtered", tokens.filtered},
                     {"too_long", tokens.too_long},
                     {"joined", tokens.joined},
                     {"rare", tokens.rare},
                     {"kept", tokens.kept}}},
                   {"records", corpus().records()},
                   {"sentences", corpus().sentences()},
                   {"removed_tags", corpus().notes().removed_tags},
                   {"replaced_bytes", corpus().notes().replaced_bytes},
                   {"parameters", model_->count_params()}};
  if (config().corpus.group_by) json["incomplete_events"] = corpus().notes().incomplete_events;
  if (corpus().subwords()) json["ngrams"] = corpus().subwords()->ngrams.size();
  if (task_.processes > 1) json["processes"] = task_.processes;
  if (prepared_->matched_words) {
    json["matched_words"] = *prepared_->matched_words;
    json["new_words"] = std::max<Index>(task().words() - untrained_words() - inherited_words_, 0);
  }
  if (facts.examples) json["examples"] = *facts.examples;
  if (facts.validation_examples) json["validation_examples"] = *facts.validation_examples;
  for (const auto& [name, values] : progress_->history.series)
    json["final_" + name] = values.back();
  for (const Measure& measure : measures_) json[measure.name] = measure.value;
  if (!warning_.empty()) json["warning"] = warning_;
  return json;
}

nn::Safetensors Training::model_file() {
  nn::Safetensors file;
  file.metadata = metadata;
  model().store(file);
  const auto result = std::make_shared<const WordVectors>(word_vectors());
  const WordVectors& rows = *result;
  add_vocabulary(file, rows.vocabulary());
  if (rows.size() < task_.words()) add_network_vocabulary(file, corpus().vocabulary());
  file.metadata["vectors"] = "vectors";
  for (const auto& [name, array] : file.arrays) {
    if (array.bytes.data() == nn::bytes_of(rows.values()).data()) file.metadata["vectors"] = name;
  }
  file.keep.push_back(result);
  if (file.metadata["vectors"] == "vectors")
    file.add("vectors", rows.values(), {rows.size(), rows.dimensions()});
  if (rows.ngrams()) add_ngrams(file, *rows.ngrams());
  file.metadata["config"] = text_of(task_.config.shareable().to_json());
  add_pipeline(file, corpus().pipeline());
  file.metadata["corpus"] = describe(corpus());
  if (uncounted_words_ > 0) file.metadata["uncounted_words"] = text_of(uncounted_words_);
  if (!network_.caveat.empty()) file.metadata["caveat"] = network_.caveat;
  file.metadata["run"] = text_of(summary());
  return file;
}

nn::Safetensors Training::checkpoint() {
  nn::Safetensors file;
  for (const auto& [name, weight] : model().weights())
    nn::store_tensor(file, "weights/" + name, weight.value());
  const Index steps = engine_->save(file);
  const nn::Progress& now = *progress_;
  file.add<Index>("progress/counts", {now.epoch, now.batch, now.examples, steps});
  file.add<double>("progress/sums", {now.loss_sum, now.correct, now.targets});
  for (const auto& [name, values] : now.history.series) file.add<double>("history/" + name, values);
  snapshots_.save(file);
  file.metadata["reproducible"] = text_of(reproducible_);
  file.metadata["processes"] = text_of(task_.processes);
  file.metadata["history"] = text_of(nn::names_in(now.history.series));
  file.metadata["config"] = text_of(task_.config.to_json());
  file.metadata["corpus"] = describe(corpus());
  return file;
}

std::vector<std::string> Training::changes_since(const nn::Safetensors& file) const {
  auto changed = changes(stored_config(file), task_.config);
  // Format 1 ended a sentence at "Dr.", which changes the fingerprint alone.
  const bool has_moved = config().corpus.unit == TextUnit::sentence &&
                         file.metadata.contains("wordloom_version") &&
                         file.text("wordloom_version") == "1";
  const std::string now = describe(corpus());
  if (!file.text("corpus").starts_with(now.substr(0, has_moved ? now.rfind(' ') : now.size()))) {
    changed.insert(changed.begin(), fmt::format("the corpus had {} and now has {}",
                                                file.text("corpus"), describe(corpus())));
  }
  return changed;
}

void Training::resume(const nn::Safetensors& checkpoint) {
  if (const auto changed = changes_since(checkpoint); !changed.empty()) {
    throw nn::Error("cannot resume from {}: {}", checkpoint.source, nn::join(changed, "; "));
  }
  reproducible_ &= checkpoint.text("reproducible") == "true";
  if (checkpoint.metadata.contains("processes"))
    reproducible_ &= checkpoint.text("processes") == text_of(task_.processes);
  const auto counts = checkpoint.values<Index>("progress/counts");
  const auto sums = checkpoint.values<double>("progress/sums");
  if (counts.size() != 4 || sums.size() < 2 || std::ranges::min(counts) < 0 ||
      counts[0] > *task_.config.training.epochs) {
    throw nn::Error("{} holds no valid position", checkpoint.source);
  }
  // In format 1, every example was one target.
  resting_ = {counts[0], counts[1], counts[2],
              sums[0],   sums[1],   sums.size() > 2 ? sums[2] : static_cast<double>(counts[2])};
  for (const std::string name : nn::parse_json(checkpoint.text("history"), checkpoint.source)) {
    for (const double value : checkpoint.values<double>("history/" + name))
      resting_.history.add(name, value);
  }
  for (const auto& [name, weight] : model().weights()) {
    weight.assign(nn::Tensor::zeros(weight.shape()));  // Frees the old values first.
    weight.assign(nn::stored_tensor(checkpoint, "weights/" + name));
  }
  engine_->load(checkpoint, counts[3]);
  snapshots_.load(checkpoint);
}

// Every rank reads its own copy of the files, so they must be shown to agree.
void Training::check_ranks_agree() const {
  const std::string mine =
      fmt::format("{}, at step {} of epoch {}, on {}, with settings {:016x}", describe(corpus()),
                  resting_.batch, resting_.epoch + 1, engine_->facts().arithmetic,
                  nn::checksum(text_of(deciding(config()))));
  for (const std::string& theirs : options_.cluster.share(mine)) {
    if (theirs == mine) continue;
    throw nn::Error(
        "all processes need the same files and kind of processor, but one has {}, and another {}",
        mine, theirs);
  }
}

}  // namespace models
