// Stopping and resuming. docs/formats.md describes the file.
#include <nlohmann/json.hpp>

#include "models/train/preparation.hpp"
#include "models/training.hpp"

namespace models {
namespace {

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

}  // namespace

ResumedRun resumed_run(const nn::Safetensors& checkpoint) {
  const auto version = checkpoint.metadata.find("wordloom_version");
  return {Config::stored(checkpoint.text("config")),
          version != checkpoint.metadata.end() && version->second == "1"};
}

nn::Safetensors Training::checkpoint() {
  nn::Safetensors file;
  for (const auto& [name, weight] : model().weights())
    nn::store_tensor(file, "weights/" + name, weight.value());
  const Index steps = engine_->save(file);
  const nn::Progress& now = *progress_;
  file.add<Index>("progress/counts", {now.epoch, now.batch, now.examples, steps});
  const double correct = now.metric_sums.contains("accuracy") ? now.metric_sums.at("accuracy") : 0;
  file.add<double>("progress/sums", {now.loss_sum, correct, now.targets});
  for (const auto& [name, values] : now.history.series) file.add<double>("history/" + name, values);
  for (const std::string name : {"val_loss", "val_accuracy"}) {
    if (trial_) file.add<double>("trial/" + name, (*trial_)[name]);
  }
  snapshots_.save(file);
  file.metadata["reproducible"] = nn::to_text(reproducible_);
  file.metadata["processes"] = nn::to_text(task_.processes);
  file.metadata["history"] = nn::to_text(nn::names_in(now.history.series));
  file.metadata["config"] = nn::to_text(task_.config.to_json());
  file.metadata["corpus"] = corpus().description();
  if (config().corpus.group_by) file.metadata["ties"] = "random";
  if (prepared_->start) file.metadata["start"] = prepared_->start->fingerprint();
  return file;
}

std::vector<std::string> Training::changes_since(const nn::Safetensors& file) const {
  const ResumedRun before = resumed_run(file);
  auto changed = changes(before.config, task_.config);
  // Format 1 ended a sentence at "Dr.", and events were once sorted by name. Both change the
  // fingerprint alone.
  const bool is_checkpoint = file.arrays.contains("progress/counts");
  const bool has_moved =
      (before.is_format_1 && config().corpus.unit == TextUnit::sentence) ||
      (config().corpus.group_by && is_checkpoint && !file.metadata.contains("ties"));
  const std::string now = corpus().description();
  if (!file.text("corpus").starts_with(now.substr(0, has_moved ? now.rfind(' ') : now.size()))) {
    changed.insert(changed.begin(), fmt::format("the corpus had {} and now has {}",
                                                file.text("corpus"), corpus().description()));
  }
  if (const auto& start = prepared_->start;
      start && file.metadata.contains("start") && file.text("start") != start->fingerprint())
    changed.emplace_back("the model that training.start_from names has other vectors now");
  return changed;
}

void Training::resume(const nn::Safetensors& checkpoint) {
  if (const auto changed = changes_since(checkpoint); !changed.empty()) {
    throw nn::Error("cannot resume from {}: {}", checkpoint.source, nn::join(changed, "; "));
  }
  reproducible_ &= checkpoint.text("reproducible") == "true";
  if (checkpoint.metadata.contains("processes"))
    reproducible_ &= checkpoint.text("processes") == nn::to_text(task_.processes);
  const auto counts = checkpoint.values<Index>("progress/counts");
  const auto sums = checkpoint.values<double>("progress/sums");
  if (counts.size() != 4 || sums.size() < 2 || std::ranges::min(counts) < 0 ||
      counts[0] > *task_.config.training.epochs) {
    throw nn::Error("{} holds no valid position", checkpoint.source);
  }
  if (checkpoint.arrays.contains("trial/val_loss")) {
    nn::History trial;
    for (const std::string name : {"val_loss", "val_accuracy"}) {
      for (const double value : checkpoint.values<double>("trial/" + name)) trial.add(name, value);
    }
    refit(trial);
  }
  // In format 1, every example was one target.
  resting_ = {counts[0],
              counts[1],
              counts[2],
              sums[0],
              {{"accuracy", sums[1]}},
              sums.size() > 2 ? sums[2] : static_cast<double>(counts[2])};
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
      fmt::format("{}, at step {} of epoch {}, on {}, with settings {:016x}",
                  corpus().description(), resting_.batch, resting_.epoch + 1,
                  engine_->facts().arithmetic, nn::checksum(nn::to_text(deciding(config()))));
  for (const std::string& theirs : options_.cluster.share(mine)) {
    if (theirs == mine) continue;
    throw nn::Error(
        "all processes need the same files and kind of processor, but one has {}, and another {}",
        mine, theirs);
  }
}

}  // namespace models
