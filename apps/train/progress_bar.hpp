// Progress on stderr: one redrawn line on a terminal, and else a plain line now and then.
#pragma once

#include <string>

#include "models/training.hpp"
#include "nn/base/stopwatch.hpp"

namespace cli {

/// "45 s", "12 min" or "3.5 hours".
std::string duration_text(double seconds);

class ProgressBar {
 public:
  explicit ProgressBar(bool quiet);
  ~ProgressBar() { clear(); }

  /// Both may be called at any rate, and show what they are told only as often as is useful.
  void reading(nn::Index tokens);
  void training(const models::Training& training);

  /// Takes the line off a terminal, so that other text can follow.
  void clear();

 private:
  bool is_due();
  void show(const std::string& line);

  bool quiet_;
  bool redraws_;
  bool is_drawn_ = false;
  nn::Stopwatch since_shown_;
  nn::Stopwatch since_start_;
  double share_at_start_ = -1;
};

}  // namespace cli
