// Progress on stderr: one redrawn line on a terminal, and else a plain line now and then.
#pragma once

#include <functional>
#include <string>

#include "nn/base/stopwatch.hpp"

namespace cli {

class ProgressLine {
 public:
  explicit ProgressLine(bool quiet = false);

  /// Hands each line to `display`, which redraws it in its own way.
  explicit ProgressLine(std::function<void(const std::string&)> display)
      : quiet_(false), redraws_(true), display_(std::move(display)) {}
  ~ProgressLine() { clear(); }

  /// Whether it is time to show something again.
  bool is_due();
  void show(const std::string& line);

  /// A percentage, with a bar before it on a terminal.
  std::string bar(double share) const;

  /// Takes the line off a terminal, so that other text can follow.
  void clear();

 private:
  bool quiet_;
  bool redraws_;
  std::function<void(const std::string&)> display_;
  bool is_drawn_ = false;
  nn::Stopwatch since_shown_;
};

}  // namespace cli
