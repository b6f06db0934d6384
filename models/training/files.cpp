// What a Training writes and reads back. docs/formats.md describes the files.
#include <nlohmann/json.hpp>

#include "models/sampled/kernel.hpp"
#include "models/training.hpp"
#include "models/vectors/model_file.hpp"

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
  for (const char* key : {"training.start_from", "evaluation.analogies", "evaluation.pairs"}) {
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

// A model travels, so its config names no folders. Without them, and without what only affects
// the speed, equal runs also give equal files.
Config shareable(Config config) {
  const auto bare = [](const nn::Path& path) {
    return (path / "").parent_path().filename().string();
  };
  auto files = config.corpus.paths();
  for (std::string& file : files) file = bare(file);
  config.corpus.path = files.size() == 1 ? nn::TextOrList(files[0]) : files;
  if (const auto file = config.corpus.stop_file()) config.corpus.stop_words = bare(*file);
  for (auto* path :
       {&config.training.start_from, &config.evaluation.analogies, &config.evaluation.pairs}) {
    if (*path) *path = bare(**path);
  }
  if (config.training.deterministic == true) config.training.threads.reset();
  config.training.checkpoint_seconds.reset();
  return config;
}

std::string describe(const Corpus& corpus) {
  return fmt::format("{} tokens of {} words with the fingerprint {:016x}", corpus.tokens().kept,
                     corpus.vocabulary().size(), corpus.fingerprint());
}

void replace(nn::Tensor& tensor, const nn::Safetensors& file, const std::string& name) {
  if (file.array(name, "F32").shape != tensor.shape())
    throw nn::Error("{} has the wrong shape for {}", file.source, name);
  std::ranges::copy(file.values<float>(name), tensor.edit().begin());
}

}  // namespace

Config stored_config(const nn::Safetensors& file) {
  Config config;
  config.merge(nn::parse_json(file.text("config"), file.source), "/");
  return config;
}

nn::Json Training::summary() const {
  const TokenCounts& tokens = corpus_->tokens();
  nn::Json json = {{"engine", graph() ? "layer graph" : "fused"},
                   {"reproducible", reproducible_},
                   {"vocabulary_size", task().words()},
                   {"tokens", tokens.kept},
                   {"token_counts",
                    {{"read", tokens.read},
                     {"stopped", tokens.stopped},
                     {"filtered", tokens.filtered},
                     {"too_long", tokens.too_long},
                     {"joined", tokens.joined},
                     {"rare", tokens.rare},
                     {"kept", tokens.kept}}},
                   {"sentences", corpus_->sentences()},
                   {"parameters", model_->count_params()}};
  if (graph()) {
    json["examples"] = graph()->training_examples();
    json["validation_examples"] = graph()->validation_examples();
  }
  for (const auto& [name, values] : progress_->history.series)
    json["final_" + name] = values.back();
  return json;
}

nn::Safetensors Training::model_file() {
  nn::Safetensors file;
  model().store(file);
  add_vocabulary(file, corpus_->vocabulary());
  const nn::Tensor rows = vectors();
  file.metadata["vectors"] = "vectors";
  for (const auto& [name, array] : file.arrays) {
    if (array.bytes.data() == nn::bytes_of(rows.values()).data()) file.metadata["vectors"] = name;
  }
  nn::store_tensor(file, file.metadata["vectors"], rows);
  Config config = shareable(config_);
  file.metadata["config"] = text_of(config.to_json());
  file.metadata["tokenizer"] = text_of(
      nn::write_fields([&](nn::Fields& fields) { config.corpus.tokenizer.fields(fields); }));
  file.metadata["corpus"] = describe(*corpus_);
  file.metadata["run"] = text_of(summary());
  return file;
}

nn::Safetensors Training::checkpoint() {
  nn::Safetensors file;
  for (const auto& [name, weight] : model().weights()) {
    nn::store_tensor(file, "weights/" + name, weight.value());
    if (!graph() || !weight.is_tracked()) continue;
    const auto& state = model_->optimizer().state(weight);
    for (std::size_t i = 0; i < state.size(); ++i)
      nn::store_tensor(file, fmt::format("optimizer/{}/{}", name, i), state[i]);
  }
  const nn::Progress& now = *progress_;
  file.add<Index>("progress/counts", {now.epoch, now.batch, now.examples,
                                      graph() ? model_->optimizer().iterations : 0});
  file.add<double>("progress/sums", {now.loss_sum, now.correct});
  for (const auto& [name, values] : now.history.series) file.add<double>("history/" + name, values);
  for (std::size_t i = 0; i < snapshots_.vectors.size(); ++i) {
    nn::store_tensor(file, fmt::format("snapshots/{}", snapshots_.epochs[i]),
                     snapshots_.vectors[i]);
  }
  file.metadata["reproducible"] = text_of(reproducible_);
  file.metadata["history"] = text_of(nn::names_in(now.history.series));
  file.metadata["config"] = text_of(config_.to_json());
  file.metadata["corpus"] = describe(*corpus_);
  return file;
}

std::vector<std::string> Training::changes_since(const nn::Safetensors& file) const {
  auto changed = changes(stored_config(file), config_);
  if (file.text("corpus") != describe(*corpus_)) {
    changed.insert(changed.begin(), fmt::format("the corpus had {} and now has {}",
                                                file.text("corpus"), describe(*corpus_)));
  }
  return changed;
}

void Training::resume(const nn::Safetensors& checkpoint) {
  if (const auto changed = changes_since(checkpoint); !changed.empty()) {
    throw nn::Error("cannot resume from {}: {}", checkpoint.source, nn::join(changed, "; "));
  }
  reproducible_ &= checkpoint.text("reproducible") == "true";
  const auto counts = checkpoint.values<Index>("progress/counts");
  const auto sums = checkpoint.values<double>("progress/sums");
  if (counts.size() != 4 || sums.size() != 2 || std::ranges::min(counts) < 0 ||
      counts[0] > *config_.training.epochs) {
    throw nn::Error("{} holds no valid position", checkpoint.source);
  }
  resting_ = {counts[0], counts[1], counts[2], sums[0], sums[1]};
  for (const std::string name : nn::parse_json(checkpoint.text("history"), checkpoint.source)) {
    for (const double value : checkpoint.values<double>("history/" + name))
      resting_.history.add(name, value);
  }
  if (graph()) model_->optimizer().iterations = counts[3];
  for (const auto& [name, weight] : model().weights()) {
    weight.assign(nn::Tensor::zeros(weight.shape()));  // Frees the old values first.
    weight.assign(nn::stored_tensor(checkpoint, "weights/" + name));
    if (!graph() || !weight.is_tracked()) continue;
    auto& state = model_->optimizer().state(weight);
    for (std::size_t i = 0; i < state.size(); ++i)
      replace(state[i], checkpoint, fmt::format("optimizer/{}/{}", name, i));
  }
  for (std::size_t i = 0; i < snapshots_.epochs.size() && snapshots_.epochs[i] <= resting_.epoch;
       ++i) {
    snapshots_.vectors.resize(i + 1, snapshots_.vectors[0]);
    replace(snapshots_.vectors[i], checkpoint, fmt::format("snapshots/{}", snapshots_.epochs[i]));
  }
}

std::string Training::identity() const {
  return fmt::format("{}, at step {} of epoch {}, on {}, with settings {:016x}", describe(*corpus_),
                     resting_.batch, resting_.epoch + 1, instruction_set(),
                     nn::checksum(text_of(deciding(config_))));
}

}  // namespace models
