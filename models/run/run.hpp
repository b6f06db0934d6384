// A whole run, as every front end has it: a Training, with its checkpoints and its output folder.
#pragma once

#include "models/run/output_folder.hpp"
#include "models/run/request.hpp"
#include "models/training.hpp"
#include "nn/base/stopwatch.hpp"

namespace models {

class Run {
 public:
  enum class Start { afresh, from_checkpoint, finished_already };

  struct Published {
    std::vector<std::string> names{};
    nn::Path earlier{};  ///< Where the folder's earlier result went, if it was kept.
  };

  /// Locks the folder, sets up the training and, if asked to resume, takes up any checkpoint. In a
  /// cluster, only the first rank writes.
  explicit Run(RunRequest request, const TrainingOptions& options = {});

  Start start() const { return start_; }
  Training& training() { return *training_; }
  double seconds() const { return stopwatch_.seconds(); }
  nn::Path checkpoint_path() const { return request_.folder() / checkpoint_name; }

  /// Trains, with a checkpoint now and then. If `keep_going` stops it, saves one and returns false.
  bool train(const std::function<bool()>& keep_going = [] { return true; });

  /// Writes the results, with any that `add_more` adds. If that fails, a
  /// long run is saved as a checkpoint.
  Published publish(const std::function<void(OutputFolder&)>& add_more = {});

 private:
  std::optional<ResumedRun> earlier_run() const;
  Start take_up();
  void save_checkpoint();
  bool must_keep_earlier() const;
  bool starts_from_result() const;
  std::string run_json(const nn::Path& earlier) const;

  RunRequest request_;
  Cluster cluster_;
  nn::Stopwatch stopwatch_;
  std::optional<OutputFolder> folder_;
  std::optional<Training> training_;
  Start start_ = Start::afresh;
  nn::Stopwatch since_saved_;
  int output_threads_ = 1;  // A small corpus trains on one, but its report need not.
  double seconds_to_save_ = 0;
};

}  // namespace models
