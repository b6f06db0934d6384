// How often workers and processes merge their changes.
#pragma once

#include "models/engines/fused/chunks.hpp"

namespace models {

/// In a step, each worker of each process takes one chunk. It trains one piece of it in each round.
class Schedule {
 public:
  Schedule(const Task& task, const Chunks& chunks, int processes, int most_workers);

  /// For a row with so many uses in an epoch, the rounds from one merge between processes to the
  /// next.
  Index period(double uses) const;

  /// In each process. A short run or a small vocabulary leaves room for only a few.
  int workers = 1;
  Index rounds = 1;  ///< In a step. This and all periods are powers of two.
  Index shortest_period = 1;
  Index longest_period = 1;

  /// Where merging is costly, all periods may be stretched by up to this.
  Index most_stretch = 1;

 private:
  double period_at_one_use_ = 1;
};

}  // namespace models
