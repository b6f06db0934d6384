// Setting up and running. Saving and resuming are in training_files.cpp.
#include "models/training.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "models/run/memory_check.hpp"
#include "models/run/preparation.hpp"
#include "models/trace/trace.hpp"
#include "models/types/vector_source.hpp"
#include "models/vectors/scores.hpp"

namespace models {

Training::Training(const Config& config, TrainingOptions options)
    : options_(std::move(options)),
      prepared_(std::make_unique<Preparation>(prepare(config, options_))),
      task_{prepared_->config, *prepared_->corpus,
            [this] { poll(options_, corpus().tokens().kept); }},
      network_(build_network(task_)),
      snapshots_(task_) {
  const TrainingConfig& settings = task_.config.training;
  const nn::Threads threads(*settings.threads);
  check_memory(task_, network_);
  model_.emplace(network_.inputs, network_.output, nn::ModelOptions{.seed = settings.seed});
  Index frozen_words = 0;
  if (const auto start = std::exchange(prepared_->start, {})) {
    start->copy_into(task_, network_, *model_);
    if (*settings.freeze) frozen_words = start->vocabulary().size();
  }
  engine_ =
      choose_engine(task_.config).make({task_, network_, *model_, frozen_words, options_.cluster});
  reproducible_ = engine_->facts().reproducible;
  check_vector_source(task_, network_);
  options_.on_setup = nullptr;
}

Training::~Training() = default;

bool Training::run(const std::function<bool()>& keep_going) {
  const nn::Threads threads(*config().training.threads);
  const Cluster& cluster = options_.cluster;
  check_ranks_agree();
  if (options_.takes_snapshots && snapshots_.is_due(resting_.epoch))
    snapshots_.add(resting_.epoch, vectors());
  const auto after_step = [&](nn::Progress& progress) {
    progress_ = &progress;
    const auto leave = [this](nn::Progress*) { progress_ = &resting_; };
    const std::unique_ptr<nn::Progress, decltype(leave)> on_any_exit(progress_, leave);
    progress.stop = !keep_going();
    if (cluster.size > 1)
      progress.stop = std::ranges::count(cluster.share(progress.stop ? "stop" : ""), "stop") > 0;
  };
  const auto after_epoch = [&](nn::Progress& progress) { end_epoch(progress); };
  try {
    resting_ = engine_->train(resting_, {after_step, after_epoch});
    if (resting_.epoch < *config().training.epochs) return false;
    final_vectors_ = vectors();
    if (!std::ranges::all_of(final_vectors_.values(),
                             [](float value) { return std::isfinite(value); })) {
      throw nn::Diverged("the last step made the vectors overflow");
    }
    return true;
  } catch (const nn::Diverged& error) {
    const std::string_view what = error.what();
    const double rate = *config().training.learning_rate;
    throw nn::Diverged("training diverged ({}) at a training.learning_rate of {}: try {:.1g}",
                       what.substr(0, what.find(':')), rate,
                       std::min(rate / 5, engine_->facts().safe_rate));
  }
}

void Training::end_epoch(nn::Progress& progress) {
  const auto& analogies = prepared_->analogies;
  const auto& pairs = prepared_->pairs;
  const bool takes_snapshot = options_.takes_snapshots && snapshots_.is_due(progress.epoch);
  if (!analogies && !pairs && !takes_snapshot) return;
  const nn::Tensor now = vectors();
  if (progress.epoch == *config().training.epochs) final_vectors_ = now;
  if (takes_snapshot) snapshots_.add(progress.epoch, now);
  const WordVectors words(corpus().vocabulary(), now.values(), now.columns());
  if (analogies) {
    const auto total = score(words, *analogies, *config().evaluation.restrict).total;
    progress.history.add("analogies", total.accuracy());
    progress.history.add("analogies_coverage", total.coverage());
  }
  if (pairs) {
    const PairScore result = score(words, *pairs, words.size());
    progress.history.add("pairs", result.spearman);
    progress.history.add("pairs_coverage", result.coverage());
  }
}

double Training::share_done() const {
  return (static_cast<double>(progress_->epoch) + engine_->share_of_epoch(*progress_)) /
         static_cast<double>(*config().training.epochs);
}

nn::Model& Training::model() {
  engine_->settle();
  return *model_;
}

nn::Tensor Training::vectors() {
  if (final_vectors_) return final_vectors_;
  engine_->settle();
  return word_vectors(task_, network_);
}

Study Training::study() { return {task_, network_, model(), engine_->examples()}; }

}  // namespace models
