// `train --explain`: the run, step by step, with its own numbers.
#pragma once

#include <string>

#include "models/training.hpp"

namespace cli {

/// From the sentences to one example's update. The training is left as it was. `named` chooses
/// the example, as in "king -> queen".
std::string explain_start(models::Training& training, const std::string& named = "");

/// The same example again, once the model is trained.
std::string explain_end(models::Training& training, const std::string& named = "");

}  // namespace cli
