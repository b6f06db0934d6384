#include "models/train/resolve.hpp"

#include "models/engines/engine.hpp"
#include "models/types/word_predictor.hpp"

namespace models {
namespace {

Settings chosen(const Config& config, CorpusSize size) {
  if (config.model.layers) listed_layers(*config.model.layers);
  Settings settings(config, size);
  settings.used.model.type = type_name(config);
  model_type(settings.used.model.type).settings(settings);

  // The engine follows from the network that the type took, and the optimizer that anyone named.
  Config wanted = settings.used;
  if (config.training.optimizer) wanted.training.optimizer = config.training.optimizer;
  if (config.training.batch_size) wanted.training.batch_size = config.training.batch_size;
  choose_engine(wanted).take_settings(settings);
  settings.finish();
  return settings;
}

}  // namespace

Config resolve(const Config& config, CorpusSize size) {
  const Settings settings = chosen(config, size);
  if (const auto keys = settings.unused(); !keys.empty()) {
    throw nn::Error(
        "{} {} no effect with the other settings of this {} model on {}: remove {}, or use null",
        nn::join(keys, " and "), keys.size() == 1 ? "has" : "have", settings.used.model.type,
        choose_engine(settings.used).title, keys.size() == 1 ? "it" : "them");
  }
  return settings.used;
}

std::vector<std::string> unused_settings(const Config& config) {
  return chosen(config, {}).unused();
}

}  // namespace models
