// The processes that train one model together.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace models {

/// By default, this process alone.
struct Cluster {
  int rank = 0;
  int size = 1;

  /// Sends `to[r]` to each rank r, and returns what each rank sent to this one. All ranks call it
  /// together.
  std::function<std::vector<std::string>(const std::vector<std::string_view>& to)> exchange =
      [](const auto& to) { return std::vector<std::string>(to.begin(), to.end()); };

  /// Every rank's message, by rank.
  std::vector<std::string> share(std::string_view message) const {
    return exchange(std::vector(size, message));
  }
};

}  // namespace models
