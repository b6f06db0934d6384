// What `train` says on standard output, before and after the training.
#pragma once

#include <string>

#include "models/run/run.hpp"

namespace cli {

/// The corpus, the model, and the settings that were chosen for it.
std::string describe_run(models::Training& training);

std::string describe_advice(const std::string& advice);

/// The last epoch's measures, and the neighbours of a few words.
std::string describe_result(models::Training& training);

/// Where the results are, and whether the run worked.
std::string describe_ending(models::Run& run, const models::Run::Published& published,
                            const nn::Path& folder);

}  // namespace cli
