// The files of a finished run.
#pragma once

#include "apps/train/output_folder.hpp"
#include "apps/train/stopwatch.hpp"
#include "models/training.hpp"

namespace cli {

/// Throws if the results could not be written, for a word that no vector file holds or for space.
void check_results(models::Training& training, const OutputFolder& folder);

/// Adds every file to the folder, and returns their names. `command` repeats the run.
std::vector<std::string> add_results(models::Training& training, OutputFolder& folder,
                                     const std::string& command, const Stopwatch& run);

}  // namespace cli
