// The files of a finished run that every front end writes.
#pragma once

#include "models/run/output_folder.hpp"
#include "models/training.hpp"

namespace models {

/// Throws if the results would replace a file that must stay, or would not fit the disk.
void check_results(Training& training, const OutputFolder& folder);

/// Adds the vectors, the model and the history.
void add_results(Training& training, OutputFolder& folder);

}  // namespace models
