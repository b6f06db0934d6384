// The progress of a run.
#pragma once

#include "apps/common/progress_line.hpp"
#include "models/training.hpp"

namespace cli {

/// "45 s", "12 min" or "3.5 hours".
std::string duration_text(double seconds);

class ProgressBar : public ProgressLine {
 public:
  using ProgressLine::ProgressLine;

  /// Both may be called at any rate, and show what they are told only as often as is useful.
  void reading(nn::Index tokens);
  void training(const models::Training& training);

 private:
  nn::Stopwatch since_start_;
  double share_at_start_ = -1;
};

}  // namespace cli
