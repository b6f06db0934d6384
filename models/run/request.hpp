// A run as a user asks for it, in any front end.
#pragma once

#include "models/config/config.hpp"

namespace models {

struct RunRequest {
  std::string config{};                 ///< A config file.
  std::vector<std::string> corpus{};    ///< Replaces its corpus.path.
  std::vector<std::string> settings{};  ///< Changes, each as KEY=VALUE.
  std::string out{};
  bool resume = false;
  bool overwrite = false;  ///< An earlier result in the folder is replaced, and not kept.
  std::string command{};   ///< How to repeat the run, for run.json.

  /// The config file with the changes asked for.
  Config read_config() const;

  /// `out`, or else a folder under out/ that is named after the config or the corpus.
  nn::Path folder() const;
};

}  // namespace models
