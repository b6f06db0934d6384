// Saving a run as it goes, and when it is told to stop.
#pragma once

#include "apps/train/stopwatch.hpp"
#include "models/training.hpp"

namespace cli {

class Checkpoints {
 public:
  /// While this exists, Ctrl-C and SIGTERM only ask for a stop. An empty path saves nothing.
  Checkpoints(models::Training& training, nn::Path path);
  ~Checkpoints();
  Checkpoints(const Checkpoints&) = delete;
  Checkpoints& operator=(const Checkpoints&) = delete;

  static bool stop_was_asked();

  void save();
  void save_if_due();

 private:
  models::Training& training_;
  nn::Path path_;
  Stopwatch since_saved_;
  double seconds_to_save_;
};

}  // namespace cli
