// The command line of `train`.
#pragma once

#include <string>
#include <vector>

#include "apps/program.hpp"
#include "models/config.hpp"

namespace cli {

struct TrainArguments {
  std::string config;
  std::vector<std::string> corpus;
  std::string out;
  std::vector<std::string> settings;
  bool explain = false;
  bool resume = false;
  bool quiet = false;
  bool schema = false;

  /// The settings to start from, with the changes asked for. They come from the config file, or
  /// else from the run being resumed or the model being extended.
  models::Config read_config() const;

  nn::Path out_folder() const;
};

/// Parses the command line and calls `body`; see `run_program`.
int run_with_arguments(int argc, const char* const* argv,
                       const std::function<void(const TrainArguments&)>& body);

}  // namespace cli
