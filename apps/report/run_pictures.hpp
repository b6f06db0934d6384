// The files of a run that are for looking at.
#pragma once

#include "models/run/output_folder.hpp"
#include "models/training.hpp"

namespace cli {

/// Adds embeddings.svg, loss.svg and report.html.
void add_pictures(models::Training& training, models::OutputFolder& folder,
                  const std::string& program);

}  // namespace cli
