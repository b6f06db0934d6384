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

  /// Sends `to[r]` to each rank r, and sets `from[r]` to what that rank sent to this one. All
  /// ranks call it together.
  std::function<void(const std::vector<std::string_view>& to, std::vector<std::string>& from)>
      exchange = [](const auto& to, auto& from) { from.assign(to.begin(), to.end()); };

  /// Does the last piece of work of a process that was told to stop, however soon it is killed.
  std::function<void(const std::function<void()>&)> before_exit = [](const auto& work) { work(); };

  /// Every rank's message, by rank.
  std::vector<std::string> share(std::string_view message) const {
    std::vector<std::string> all;
    exchange(std::vector(size, message), all);
    return all;
  }
};

}  // namespace models
