// From a config to trained word vectors, in memory. run/run.hpp adds the output folder.
#pragma once

#include <memory>

#include "models/corpus/supply.hpp"
#include "models/engines/engine.hpp"
#include "models/model/trained_model.hpp"
#include "models/trace/snapshots.hpp"
#include "models/train/loss_probe.hpp"
#include "models/train/resolve.hpp"
#include "nn/cpu/parallel.hpp"

namespace models {

struct Preparation;
struct Inspection;

class Training;

/// A model in memory, in place of the file that `training.start_from` names.
struct GivenStart {
  TrainedModel model;
  /// Its words and counts stay, and its training simply goes on. Otherwise it is extended.
  bool keeps_vocabulary = false;
  bool spares_old_words = true;     ///< Whether words learn only as far as their evidence is new.
  std::vector<float> word_rates{};  ///< If any, a further factor on each word's learning rate.
};

/// A run that goes on. What the config leaves unset is that run's, so today's defaults play no
/// part.
struct ResumedRun {
  Config config;
  bool is_format_1 = false;  ///< Whose runs read their corpus a little differently.
};

ResumedRun resumed_run(const nn::Safetensors& checkpoint);

struct TrainingOptions {
  RecordSupply records{};  ///< Any of these takes the place of `corpus.path`.
  TextSupply texts{};
  RowSupply rows{};
  std::shared_ptr<const Scan> scan{};  ///< A text that has been read already, and may be of no use.
  std::optional<GivenStart> start{};
  std::optional<ResumedRun> resumed{};
  /// Asked now and then during reading and set-up, with the tokens so far. False cancels.
  std::function<bool(Index tokens)> on_setup{};

  std::function<void(Training&)> on_epoch{};  ///< Called after each.
  bool takes_snapshots = false;  ///< Of the frequent words' vectors, as the report shows them.
  Cluster cluster{};
};

/// Thrown by a set-up that `on_setup` cancelled.
struct Cancelled : nn::Error {
  using Error::Error;
};

/// It shares nothing with other trainings, threads included, so several may go on at once.
class Training {
 public:
  /// Prepares the corpus, and builds the model and its engine.
  explicit Training(const Config& config, TrainingOptions options = {});
  ~Training();
  Training(const Training&) = delete;
  Training& operator=(const Training&) = delete;

  /// The vectors and the notes of the model that it started from, if any.
  const TrainedModel* start() const;

  /// Trains until the end and returns true, or until `keep_going` returns false. That is asked
  /// after every step, and may take a checkpoint.
  bool run(const std::function<bool()>& keep_going = [] { return true; });

  const Config& config() const { return task_.config; }
  const Corpus& corpus() const { return task_.corpus; }
  const Task& task() const { return task_; }
  const Network& network() const { return network_; }
  const Engine& engine() const { return *engine_; }
  const nn::Progress& progress() const { return *progress_; }
  const Snapshots& snapshots() const { return snapshots_; }

  /// How much of the run is done, from 0 to 1.
  double share_done() const;

  /// The epochs that it is making for; or 0 in a trial, which is to find them.
  Index planned_epochs() const;

  /// The network with its present weights.
  nn::Model& model();

  /// One row for each word of the corpus, trained or not.
  nn::Tensor vectors();

  /// The same without the words that a finished run never trained.
  WordVectors word_vectors();

  /// The model as it is now. Further training does not change it.
  TrainedModel result();
  std::string python_notes;  ///< For the result.
  Index untrained_words() const { return untrained_words_; }

  /// Why a finished run's vectors should not be trusted, with the setting to change; or nothing.
  const std::string& warning() const { return warning_; }

  /// What the model's type has measured about a finished run.
  const std::vector<Measure>& measures() const { return measures_; }

  /// What trace/ needs to look into the model.
  Inspection inspection();

  /// What run.json says, apart from the config and the time.
  nn::Json summary() const;

  /// All that `resume` needs, with views of the weights.
  nn::Safetensors checkpoint();

  /// How the config and the corpus differ from those of a checkpoint or a model file.
  std::vector<std::string> changes_since(const nn::Safetensors& file) const;

  /// Continues from a checkpoint. If the config or the corpus has changed, the error says how.
  void resume(const nn::Safetensors& checkpoint);

 protected:
  /// Returns false if `keep_going` stopped it.
  bool train_until(Index epoch, const std::function<bool()>& keep_going);
  void make_engine();
  nn::Diverged diverged(std::string_view how) const;
  void check_ranks_agree() const;
  void end_epoch(nn::Progress& progress);
  void take_snapshot(const nn::Progress& progress);
  void add_scores(nn::History& history);
  void choose_result();
  /// After its last epoch, or once `training.patience` has run out.
  bool is_over(const nn::Progress& progress) const;
  bool is_trial() const;

  /// Ends the trial that had this history, and starts again with nothing held out.
  void refit(nn::History trial);
  void finish();

  TrainingOptions options_;
  std::unique_ptr<Preparation> prepared_;
  Task task_;
  Network network_;
  Snapshots snapshots_;
  std::optional<nn::Model> model_;
  RateScales rate_scales_;
  std::unique_ptr<Engine> engine_;
  Range held_out_;
  std::optional<nn::History> trial_;                    // Once it is over.
  std::map<std::string, nn::Tensor> starting_weights_;  // Until then.
  nn::Progress resting_;
  nn::Progress* progress_ = &resting_;  // The engine's own while it runs.
  Index untrained_words_ = 0;
  std::optional<LossProbe> probe_;
  nn::Tensor vectors_;  // Between epochs and after the last, once they have been asked for.
  std::optional<WordVectors> result_;
  std::vector<Measure> measures_;
  std::string warning_;
  bool is_between_epochs_ = false;
  bool reproducible_ = false;  // All of it, what came before a checkpoint too.
};

}  // namespace models
