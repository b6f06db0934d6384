// How the fused trainer cuts up an epoch, and the learning rate of each piece.
#pragma once

#include "models/types/network.hpp"

namespace models {

class Chunks {
 public:
  Chunks(const Task& task, Range training);

  Index count() const { return count_; }
  Index length() const { return length_; }

  /// An epoch's chunks, in the order in which they are trained.
  std::vector<Range> of_epoch(Index epoch) const;

  /// The rate falls by the position in the whole run.
  float rate(Index epoch, Index position) const;

 private:
  const TrainingConfig* config_;
  Range training_;
  Index length_;
  Index count_;
};

}  // namespace models
