// The example that --explain follows.
#pragma once

#include "models/training.hpp"

namespace cli {

/// The first example of the first epoch that has the `named` words, as in "king" or "king ->
/// queen". Without a name, the first whose input is more than padding. It is empty if the epoch has
/// none.
nn::Batch find_example(models::Training& training, const std::string& named);

}  // namespace cli
