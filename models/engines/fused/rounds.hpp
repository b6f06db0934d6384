// Training in rounds, with merges between them: of a deterministic run's workers, and of the
// processes of a cluster.
#pragma once

#include <map>

#include "models/engines/engine.hpp"
#include "models/engines/fused/planner.hpp"
#include "models/engines/fused/replica.hpp"
#include "models/engines/fused/schedule.hpp"
#include "models/engines/fused/workers.hpp"
#include "nn/io/safetensors.hpp"

namespace models {

/// Some chunks that have been trained.
struct Advance {
  Index chunks = 0;
  Losses losses{};
};

/// The threads of the process that has the fewest. All processes call it together.
int fewest_threads(const Cluster& cluster);

class Rounds {
 public:
  Rounds(const Task& task, const Planner& planner, const Chunks& chunks, Cluster cluster);

  /// In a cluster, starts from these weights, which from now on hold what all processes agree on.
  void share(const Network& network, const RateScales& rate_scales);

  /// Trains from the chunk `first` of an epoch's `order` until all rows have been merged. If
  /// `keep_going` ends it sooner, there is no result, and the weights are as they were. So a
  /// checkpoint can be taken at any time without a word with other processes.
  std::optional<Advance> train(const Tables& tables, const std::vector<Range>& order, Index epoch,
                               Index first, const std::function<bool()>& keep_going);

  /// The changes that are held back.
  void save(nn::Safetensors& checkpoint) const;
  void load(const nn::Safetensors& checkpoint);

  std::map<std::string, double> statistics() const;

  /// Says so if the cluster does not pay.
  std::string advice() const;

 private:
  Losses train_round(const Tables& tables, const std::vector<Range>& order, Index epoch,
                     Index first, Index piece);
  Losses compare_notes(Losses losses, double training_seconds, double merging_seconds);

  /// How many times as fast as one of its processes the cluster has trained.
  double speedup() const { return seconds_of_all_ / std::max(seconds_together_, 1e-9); }

  const Planner& planner_;
  const Chunks& chunks_;
  Cluster cluster_;
  bool is_deterministic_;
  Schedule schedule_;
  Workers workers_;
  Momenta momenta_;  // Between processes; or, in one process, between its workers.
  Momenta workers_momenta_;
  std::vector<Replica> replicas_;  // Of the input table and the output table.
  double round_seconds_ = 0;
  double exchange_seconds_ = 0;
  Index stretch_ = 1;  // Of the schedule's periods.

  // Since the stretch last grew, which makes earlier times say little.
  double seconds_of_all_ = 0;  // Of training, added up over the processes.
  double seconds_together_ = 0;
  double seconds_merging_ = 0;
  Index full_merges_ = 0;
};

}  // namespace models
