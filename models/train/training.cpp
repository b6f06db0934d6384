// Setting up and running. Saving and resuming are in training_files.cpp.
#include "models/training.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "models/evaluate/scores.hpp"
#include "models/model/ngram_vectors.hpp"
#include "models/trace/trace.hpp"
#include "models/train/extension.hpp"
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

}  // namespace

Training::Training(const Config& config, TrainingOptions options)
    : options_(std::move(options)),
      prepared_(std::make_unique<Preparation>(prepare(config, options_))),
      task_{prepared_->config, *prepared_->corpus,
            [this] { poll(options_, corpus().tokens().kept); }},
      network_(build_network(task_)),
      snapshots_(task_) {
  const TrainingConfig& settings = task_.config.training;
  const nn::Threads threads(*settings.threads);
  task_.processes = options_.cluster.size;
  task_.spare_memory = check_memory(task_, network_, options_.takes_snapshots);
  model_.emplace(network_.inputs, network_.output, nn::ModelOptions{.seed = settings.seed});
  RateScales rate_scales;
  if (const auto start = std::exchange(prepared_->start, {})) {
    rate_scales = start->copy_into(task_, network_, *model_);
    inherited_words_ = start->vocabulary().size();
    start_is_trained_ = start->is_trained();
    uncounted_words_ = start->uncounted_words();
    old_vectors_ = std::make_unique<OldVectors>(start->vectors(), corpus());
  }
  engine_ = choose_engine(task_.config)
                .make({task_, network_, *model_, std::move(rate_scales), options_.cluster});
  reproducible_ = engine_->facts().reproducible;
  check_vector_source(task_, network_);
  probe_.emplace(*model_, engine_->examples());
  options_.on_setup = nullptr;
  options_.start.reset();
}

Training::~Training() = default;

bool Training::run(const std::function<bool()>& keep_going) {
  const nn::Threads threads(*config().training.threads);
  const Cluster& cluster = options_.cluster;
  check_ranks_agree();
  if (options_.takes_snapshots && snapshots_.is_due(resting_.epoch))
    snapshots_.add(resting_.epoch, vectors());
  const auto after_step = [&](nn::Progress& progress) {
    const Pointing pointing(progress_, progress);
    progress.stop = !keep_going();
    if (cluster.size > 1)
      progress.stop = std::ranges::count(cluster.share(progress.stop ? "stop" : ""), "stop") > 0;
  };
  const auto after_epoch = [&](nn::Progress& progress) {
    const Pointing pointing(progress_, progress);
    end_epoch(progress);
    if (options_.on_epoch) options_.on_epoch(*this);
  };
  try {
    resting_ = engine_->train(resting_, {after_step, after_epoch});
    if (resting_.epoch < *config().training.epochs) return false;
    finish();
    return true;
  } catch (const nn::Diverged& error) {
    const std::string_view what = error.what();
    const double rate = *config().training.learning_rate;
    throw nn::Diverged("training diverged ({}) at a training.learning_rate of {}: try {:.1g}",
                       what.substr(0, what.find(':')), rate,
                       std::min(rate / 5, engine_->facts().safe_rate));
  }
}

void Training::finish() {
  const nn::History& history = resting_.history;
  if (std::isnan(history["loss"].back())) {
    throw nn::Error(
        "the loss is no number, because the last epoch had no examples: the corpus is too small, "
        "unless training.subsample is 0");
  }
  nn::release_spare_floats();
  final_vectors_ = vectors();
  if (!nn::kernels::all_finite(final_vectors_.values()))
    throw nn::Diverged("the last step made the vectors overflow");
  const bool was_trained = config().training.start_from && start_is_trained_;
  warning_ = probe_->verdict(model(), history, *config().training.learning_rate, was_trained);
  if (const auto& measure = model_type(config().model.type).measures)
    measures_ = measure(task_, engine_->facts().held_out, history);

  if (!result_) choose_result();
  if (old_vectors_)
    std::ranges::copy(old_vectors_->movement(*result_), std::back_inserter(measures_));
}

void Training::choose_result() {
  std::vector<bool> trained = engine_->trained_words();
  for (Index row = 0; row < inherited_words_; ++row) {
    if (start_is_trained_ || corpus().counts()[row] == 0) trained[row] = true;
  }
  mark_derived(task_, network_, trained);
  if (std::ranges::count(trained, true) == 0)
    throw nn::Error(
        "no word has left its random start: raise training.epochs or training.learning_rate, or "
        "set training.subsample to 0");
  untrained_words_ = std::ranges::count(trained, false);
  for (Index row = 0; options_.keeps_untrained && row < task_.words(); ++row) {
    if (trained[row] || corpus().subwords()) continue;
    if (!final_vectors_) final_vectors_ = vectors();
    std::ranges::fill(
        final_vectors_.edit().subspan(row * final_vectors_.columns(), final_vectors_.columns()),
        0.0F);
  }
  result_ = options_.keeps_untrained ? word_vectors() : word_vectors().only(trained);
}

void Training::end_epoch(nn::Progress& progress) {
  for (const auto& [name, values] : progress.history.series) {
    if (name != "val_loss" || std::isfinite(values.back())) continue;
    throw nn::Error(
        "the held-out loss is no number: the held-out text may give no examples, so raise "
        "training.validation_split, or set it to 0");
  }
  if (prepared_->sessions) score_sessions(progress);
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

void Training::score_sessions(nn::Progress& progress) {
  // So that the last scores are those of the file.
  if (progress.epoch == *config().training.epochs) choose_result();
  const SessionScore result = prepared_->sessions->score(vector_file_of(model_file()));
  for (const SessionScore::Ranking& ranking : result.rankings) {
    const std::string prefix = ranking.name == "predict" ? "" : ranking.name + "_";
    progress.history.add(prefix + "hit_rate", ranking.hit_rate);
    progress.history.add(prefix + "mrr", ranking.mean_reciprocal_rank);
  }
  progress.history.add("sessions_coverage", result.coverage);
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
  nn::Tensor now = network_vectors(task_, network_);
  if (old_vectors_) old_vectors_->restore_absent(now);
  return now;
}

WordVectors Training::word_vectors() {
  if (result_) return *result_;
  const auto rows = std::make_shared<const nn::Tensor>(vectors());
  WordVectors result(corpus().vocabulary(), rows->values(), rows->columns(), rows);
  if (const auto& subwords = corpus().subwords();
      subwords && (config().model.vectors == VectorSource::input ||
                   config().model.vectors == VectorSource::sum)) {
    const auto table = std::make_shared<const nn::Tensor>(network_.input_table.weight.value());
    result.set_ngrams(std::make_shared<const NgramVectors>(NgramVectors{
        subwords->lengths, subwords->ngrams, config().corpus.tokenizer.lowercases(),
        table->columns(), nn::bytes_of(table->values().subspan(task_.words() * table->columns())),
        table}));
  }
  return result;
}

Inspection Training::inspection() { return {task_, network_, model(), engine_->examples()}; }

}  // namespace models
