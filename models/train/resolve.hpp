// Filling in the settings that a config leaves unset.
#pragma once

#include "models/config/settings.hpp"

namespace models {

/// Has the model's type and its engine take their settings. A key that neither takes is an error.
///
/// What the config leaves unset comes from the `earlier` settings, of a stopped run or of an old
/// model. The config always wins: an earlier setting that clashes with it is passed over.
Settings choose_settings(const Config& config, const SettingList& earlier = {});

/// The config with every setting that it uses, for a corpus of this size.
inline Config resolve(const Config& config, CorpusSize size) {
  return choose_settings(config).for_corpus(size);
}

/// The JSON Schema of a config, with the defaults that `resolve` gives.
nn::Json config_schema();

}  // namespace models
