// Refusing a model that cannot fit, before any of it is allocated.
#pragma once

#include "models/types/network.hpp"

namespace models {

/// Throws if training this network would need more memory than the process may have, and says
/// which settings would fit.
/// Else returns the bytes to spare.
double check_memory(const Task& task, const Network& network, bool with_report);

}  // namespace models
