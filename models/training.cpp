// Setting up and running. Saving and resuming are in training/files.cpp.
#include "models/training.hpp"

#include <algorithm>
#include <cmath>

#include "models/sampled/fused_engine.hpp"
#include "models/training/memory_check.hpp"
#include "models/training/starting_point.hpp"
#include "models/training/word_tables.hpp"
#include "models/vectors/scores.hpp"

namespace models {

Training::Training(Config config, Cluster cluster, const std::function<void(Index)>& reading)
    : cluster_(std::move(cluster)) {
  // Mistakes in the config or the small files come to light before the corpus is read.
  const Config trial = resolve(config, 1);
  if (cluster_.size > 1 && !trial.training.lanes) {
    throw nn::Error(
        "{} cannot be spread over {} processes: run it without mpirun",
        is_fused(trial) ? "a run without training.deterministic" : "a model on the layer graph",
        cluster_.size);
  }
  if (cluster_.size > trial.training.lanes.value_or(1)) {
    throw nn::Error("{} processes need training.lanes of {} or more, not {}", cluster_.size,
                    cluster_.size, *trial.training.lanes);
  }
  if (config.evaluation.analogies) analogies_ = read_analogies(*config.evaluation.analogies);
  if (config.evaluation.pairs) pairs_ = read_word_pairs(*config.evaluation.pairs);
  std::optional<StartingPoint> start;
  if (config.training.start_from) start.emplace(config);

  Scan scan(config.corpus, reading);
  config_ = resolve(config, scan.tokens());
  corpus_.emplace(std::move(scan), config_.vocabulary, start ? &start->vocabulary() : nullptr);
  nn::set_threads(*config_.training.threads);

  const Network network = model_type(config_.model.type).network(task());
  check_memory(task(), network);
  model_.emplace(network.inputs, network.output, nn::ModelOptions{.seed = config_.training.seed});
  if (start) start->copy_into(task(), *model_);

  const Index frozen = config_.training.freeze.value_or(false) ? start->vocabulary().size() : 0;
  if (is_fused(config_)) {
    engine_ = make_fused_engine(task(), *model_, frozen, cluster_);
  } else {
    engine_ = std::make_unique<GraphEngine>(task(), *model_, network.loss, frozen);
  }
  reproducible_ = is_reproducible(config_);
  const nn::Tensor untrained = vectors();
  snapshots_ = Snapshots(task(), untrained.columns());
  snapshots_.add(untrained);
}

bool Training::run(const std::function<bool()>& keep_going) {
  // Every rank reads its own copy of the files, so they must be shown to agree.
  for (const std::string mine = identity(); const std::string& theirs : cluster_.share(mine)) {
    if (theirs == mine) continue;
    throw nn::Error(
        "all processes need the same files and kind of processor, but one has {}, and another {}",
        mine, theirs);
  }
  const auto after_step = [&](nn::Progress& progress) {
    progress_ = &progress;
    const auto leave = [this](nn::Progress*) { progress_ = &resting_; };
    const std::unique_ptr<nn::Progress, decltype(leave)> on_any_exit(progress_, leave);
    progress.stop = !keep_going();
    if (cluster_.size > 1)
      progress.stop = std::ranges::count(cluster_.share(progress.stop ? "stop" : ""), "stop") > 0;
  };
  const auto after_epoch = [&](nn::Progress& progress) { end_epoch(progress); };
  try {
    resting_ = engine_->train(resting_, {after_step, after_epoch});
    if (resting_.epoch < *config_.training.epochs) return false;
    final_vectors_ = vectors();
    if (!std::ranges::all_of(final_vectors_.values(),
                             [](float value) { return std::isfinite(value); })) {
      throw nn::Diverged("the last step made the vectors overflow");
    }
    return true;
  } catch (const nn::Diverged& error) {
    const std::string_view what = error.what();
    const double rate = *config_.training.learning_rate;
    throw nn::Diverged("training diverged ({}) at a training.learning_rate of {}: try {:.1g}",
                       what.substr(0, what.find(':')), rate,
                       std::min(rate / 5, is_fused(config_) ? 0.04 : 0.01));
  }
}

void Training::end_epoch(nn::Progress& progress) {
  if (!analogies_ && !pairs_ && !snapshots_.is_due(progress.epoch)) return;
  const nn::Tensor now = vectors();
  if (progress.epoch == *config_.training.epochs) final_vectors_ = now;
  if (snapshots_.is_due(progress.epoch)) snapshots_.add(now);
  const WordVectors words(corpus_->vocabulary(), now.values(), now.columns());
  if (analogies_) {
    const auto total = score(words, *analogies_, *config_.evaluation.restrict).total;
    progress.history.add("analogies", total.accuracy());
    progress.history.add("analogies_coverage", total.coverage());
  }
  if (pairs_) {
    const PairScore result = score(words, *pairs_, words.size());
    progress.history.add("pairs", result.spearman);
    progress.history.add("pairs_coverage", result.coverage());
  }
}

double Training::share_done() const {
  return (static_cast<double>(progress_->epoch) + engine_->share_of_epoch(*progress_)) /
         static_cast<double>(*config_.training.epochs);
}

nn::Model& Training::model() {
  engine_->settle();
  return *model_;
}

nn::Tensor Training::vectors() {
  return final_vectors_ ? final_vectors_ : word_vectors(task(), model());
}

}  // namespace models
