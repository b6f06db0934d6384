// Filling in the settings that a config leaves unset.
#pragma once

#include "models/config/settings.hpp"

namespace models {

/// The config with every setting that its model and its engine use, for a corpus of this
/// size. A setting that neither uses is an error.
Config resolve(const Config& config, CorpusSize size);

/// The keys that are set and that the model has no use for, which `resolve` refuses.
std::vector<std::string> unused_settings(const Config& config);

/// The JSON Schema of a config, with the defaults that `resolve` gives.
nn::Json config_schema();

}  // namespace models
