// Settings that a config leaves unset, and that an earlier run or model has.
#pragma once

#include "models/config/config.hpp"

namespace models {

/// For resuming: every unset setting becomes the stopped run's, so today's defaults play no part.
void inherit_run(Config& config, const Config& stopped);

/// For extending: the token rules and the network become the old model's, where they are unset.
void inherit_model(Config& config, const Config& old);

}  // namespace models
