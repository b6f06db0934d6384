// Runs a list of checks, and reports on each.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace lesson {

struct Exercise {
  int number;
  std::string name;
  /// Throws if the answer is wrong or missing, and else returns a remark, which may be empty.
  std::function<std::string()> check;
  std::vector<int> needs = {};  ///< The earlier exercises that an answer builds on.
};

/// Prints a verdict on each exercise, and which to work on next in `file`. Returns whether all are
/// right. A check that uses more than `cpu_seconds` is taken to be in an endless loop.
bool check_all(const std::vector<Exercise>& exercises, const std::string& file, int cpu_seconds);

}  // namespace lesson
