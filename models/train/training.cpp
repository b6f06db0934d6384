// Setting up and running. results.cpp has what comes of it, and checkpoint.cpp the resuming.
#include "models/training.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "models/evaluate/scores.hpp"
#include "models/trace/trace.hpp"
#include "models/train/memory_check.hpp"
#include "models/train/preparation.hpp"
#include "models/types/vector_source.hpp"
#include "nn/cpu/kernels.hpp"

namespace models {

namespace {

// Points at an engine's own progress for as long as it lives.
class Pointing {
 public:
  Pointing(nn::Progress*& pointer, nn::Progress& progress)
      : pointer_(pointer), before_(std::exchange(pointer, &progress)) {}
  ~Pointing() { pointer_ = before_; }
  Pointing(const Pointing&) = delete;
  Pointing& operator=(const Pointing&) = delete;

 private:
  nn::Progress*& pointer_;
  nn::Progress* before_;
};

// The last epoch that lowered the held-out loss. In a trial it must do so by a hundredth, since on
// an easy task the loss creeps down long after the answers have stopped changing.
Index best_epoch(const nn::History& history, const TrainingConfig& config) {
  const std::vector<double>& losses = history["val_loss"];
  Index best = 0;
  for (Index epoch = 1; epoch < std::ssize(losses); ++epoch) {
    if (losses[epoch] < (config.refits ? 0.99 : 1) * losses[best]) best = epoch;
  }
  return best + 1;
}

}  // namespace

Training::Training(const Config& config, TrainingOptions options)
    : options_(std::move(options)),
      prepared_(std::make_unique<Preparation>(prepare(config, options_))),
      task_{prepared_->config, *prepared_->corpus,
            [this] { poll(options_, corpus().tokens().kept); },
            prepared_->start ? prepared_->start->typical_length(*prepared_->corpus) : 0},
      network_(build_network(task_)),
      snapshots_(task_) {
  const TrainingConfig& settings = task_.config.training;
  const nn::Threads threads(*settings.threads);
  task_.processes = options_.cluster.size;
  task_.spare_memory = check_memory(task_, network_, options_.takes_snapshots);
  check_vector_source(task_, network_);
  model_.emplace(network_.inputs, network_.output, nn::ModelOptions{.seed = settings.seed});
  if (prepared_->start) rate_scales_ = prepared_->start->copy_into(task_, network_, *model_);
  make_engine();
  held_out_ = engine_->facts().held_out;
  if (is_trial()) starting_weights_ = model_->get_weights();
  reproducible_ = engine_->facts().reproducible;
  probe_.emplace(*model_, engine_->examples());
  options_.on_setup = nullptr;
  options_.start.reset();
  options_.scan.reset();
}

Training::~Training() = default;

const TrainedModel* Training::start() const {
  return prepared_->start ? &prepared_->start->model() : nullptr;
}

void Training::make_engine() {
  engine_ =
      choose_engine(task_.config).make({task_, network_, *model_, rate_scales_, options_.cluster});
}

bool Training::run(const std::function<bool()>& keep_going) {
  const nn::Threads threads(*config().training.threads);
  if (!is_over(resting_) && !train_until(*config().training.epochs, keep_going)) return false;
  if (is_trial()) {
    refit(resting_.history);
    if (!train_until(planned_epochs(), keep_going)) return false;
  }
  finish();
  return true;
}

bool Training::is_trial() const {
  return config().training.refits && config().training.patience && !trial_;
}

Index Training::planned_epochs() const {
  if (is_trial()) return 0;
  return trial_ ? best_epoch(*trial_, config().training) : *config().training.epochs;
}

void Training::refit(nn::History trial) {
  trial_ = std::move(trial);
  task_.holds_out = false;
  if (config().model.pairs.has_value())
    prepared_->corpus->terms().weigh(corpus(), corpus().sentences());
  model_->set_weights(std::exchange(starting_weights_, {}));
  make_engine();
  resting_ = {};
  snapshots_ = Snapshots(task_);
  vectors_ = {};
  result_.reset();
  is_between_epochs_ = false;
}

bool Training::is_over(const nn::Progress& progress) const {
  const std::optional<Index> patience = config().training.patience;
  if (progress.epoch == *config().training.epochs) return true;
  if (trial_) return progress.epoch == planned_epochs();
  if (!patience || progress.epoch == 0) return false;
  return progress.epoch - best_epoch(progress.history, config().training) >= *patience;
}

bool Training::train_until(Index epoch, const std::function<bool()>& keep_going) {
  const Cluster& cluster = options_.cluster;
  check_ranks_agree();
  take_snapshot(resting_);
  const auto after_step = [&](nn::Progress& progress) {
    const Pointing pointing(progress_, progress);
    progress.stop = !keep_going();
    if (cluster.size > 1)
      progress.stop = std::ranges::count(cluster.share(progress.stop ? "stop" : ""), "stop") > 0;
  };
  const auto after_epoch = [&](nn::Progress& progress) {
    const Pointing pointing(progress_, progress);
    is_between_epochs_ = true;
    end_epoch(progress);
    if (options_.on_epoch) options_.on_epoch(*this);
    is_between_epochs_ = is_over(progress);
    if (!is_between_epochs_) vectors_ = {};
    progress.stop = progress.epoch == epoch || is_over(progress);
  };
  try {
    resting_ = engine_->train(resting_, {after_step, after_epoch});
    return resting_.epoch >= epoch || is_over(resting_);
  } catch (const nn::Diverged& error) {
    const std::string_view what = error.what();
    throw diverged(what.substr(0, what.find(':')));
  }
}

nn::Diverged Training::diverged(std::string_view how) const {
  const double rate = *config().training.learning_rate;
  return nn::Diverged("training diverged ({}) at a training.learning_rate of {}: try {:.1g}", how,
                      rate, std::min(rate / 5, engine_->facts().safe_rate));
}

void Training::finish() {
  const nn::History& history = resting_.history;
  if (std::isnan(history["loss"].back())) {
    throw nn::Error(
        "the loss is no number, because the last epoch had no examples: the corpus is too small, "
        "unless training.subsample is 0");
  }
  nn::release_spare_floats();
  is_between_epochs_ = true;
  if (!nn::kernels::all_finite(vectors().values()))
    throw diverged("the last step made the vectors overflow");
  const bool was_trained = prepared_->start && prepared_->start->is_trained();
  warning_ = probe_->verdict(model(), history, *config().training.learning_rate, was_trained);
  if (const auto& measure = model_type(config().model.type).measures)
    measures_ = measure(task_, held_out_, history);

  for (const Measure& measure : measures_) {
    if (warning_.empty()) warning_ = measure.warning;
  }
  if (trial_)
    measures_.push_back({"trial_epochs", static_cast<double>((*trial_)["val_loss"].size()),
                         fmt::format("in a trial; then all texts were trained for {} epoch{}",
                                     resting_.epoch, resting_.epoch == 1 ? "" : "s")});
  if (resting_.epoch < planned_epochs())
    measures_.push_back({"stopped_after_epochs", static_cast<double>(resting_.epoch),
                         fmt::format("stopped early, after {} epochs", resting_.epoch)});

  if (!result_) choose_result();
  if (prepared_->start)
    std::ranges::copy(prepared_->start->movement(corpus(), *result_),
                      std::back_inserter(measures_));
}

void Training::end_epoch(nn::Progress& progress) {
  // Nothing is held out after a trial, so its own scores of the same epoch stand in.
  const nn::History trial = trial_.value_or(nn::History());
  for (const auto& [name, values] : trial.series) {
    if (name.starts_with("val_")) progress.history.add(name, values[progress.epoch - 1]);
  }
  for (const auto& [name, values] : progress.history.series) {
    if (name != "val_loss" || std::isfinite(values.back())) continue;
    throw nn::Error(
        "the held-out loss is no number: the held-out text may give no examples, so raise "
        "training.validation_split, or set it to 0");
  }
  take_snapshot(progress);
  if (!prepared_->sessions && !prepared_->analogies && !prepared_->pairs) return;
  // So that the last scores are those of the result.
  if (is_over(progress)) choose_result();
  add_scores(progress.history);
}

void Training::take_snapshot(const nn::Progress& progress) {
  if (!options_.takes_snapshots || !(snapshots_.is_due(progress.epoch) || is_over(progress)))
    return;
  if (is_over(progress) || prepared_->start || !shows_input_rows(*config().model.vectors))
    return snapshots_.add(progress.epoch, nn::take(vectors(), snapshots_.words));
  // Making all the vectors would take a tenth as long as an epoch.
  const WordTables tables = engine_->word_tables();
  const Index width = network_.input_table.weight.shape()[1];
  nn::Tensor rows = nn::Tensor::zeros({std::ssize(snapshots_.words), width});
  const std::span<float> values = rows.edit();
  for (Index i = 0; const Index word : snapshots_.words)
    tables.get_vector(static_cast<Id>(word), values.subspan(width * i++, width));
  snapshots_.add(progress.epoch, rows);
}

void Training::add_scores(nn::History& history) {
  const TrainedModel now = result();
  const ScoreOptions options{config().evaluation.restrict.value_or(default_restrict)};
  if (prepared_->sessions) {
    const SessionScore sessions = prepared_->sessions->score(now);
    for (const SessionScore::Ranking& ranking : sessions.rankings) {
      const std::string prefix = ranking.name == "predict" ? "" : ranking.name + "_";
      history.add(prefix + "hit_rate", ranking.hit_rate);
      history.add(prefix + "mrr", ranking.mean_reciprocal_rank);
    }
    history.add("sessions_coverage", sessions.coverage);
  }
  if (prepared_->analogies) {
    const auto total = score(now, *prepared_->analogies, options).total;
    history.add("analogies", total.accuracy());
    history.add("analogies_coverage", total.coverage());
  }
  if (prepared_->pairs) {
    const PairScore pairs = score(now, *prepared_->pairs, options);
    history.add("pairs", pairs.spearman);
    history.add("pairs_coverage", pairs.coverage());
  }
}

double Training::share_done() const {
  const double done = static_cast<double>(progress_->epoch) + engine_->share_of_epoch(*progress_);
  // A trial counts as the first half, and nobody knows when it will end.
  if (is_trial()) return 0.5 * done / (done + static_cast<double>(*config().training.patience));
  if (is_over(*progress_)) return 1;
  const double share = done / static_cast<double>(planned_epochs());
  return trial_ ? (1 + share) / 2 : share;
}

nn::Model& Training::model() {
  engine_->settle();
  return *model_;
}

Inspection Training::inspection() { return {task_, network_, model(), engine_->examples()}; }

}  // namespace models
