// The command line of `train`.
#pragma once

#include "apps/common/program.hpp"
#include "models/run/request.hpp"

namespace cli {

struct TrainArguments : models::RunRequest {
  bool explain = false;
  std::string example;
  bool quiet = false;
  bool schema = false;
};

/// Parses the command line and calls `body`; see `run_program`.
int run_with_arguments(int argc, const char* const* argv,
                       const std::function<void(const TrainArguments&)>& body);

}  // namespace cli
