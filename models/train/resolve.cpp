#include "models/train/resolve.hpp"

#include <algorithm>

#include "models/engines/engine.hpp"
#include "models/types/word_predictor.hpp"

namespace models {
namespace {

Settings take_all(const Config& config) {
  if (config.model.layers) listed_layers(*config.model.layers);
  Settings settings(config);
  settings.used.model.type = type_name(config);
  const ModelType& type = model_type(settings.used.model.type);
  settings.used.vocabulary.pools_rare = type.pools_rare;
  if (type.encode) settings.used.corpus.labels = Labels::wanted;
  if (!type.encode) settings.used.corpus.label.reset();
  settings.used.corpus = settings.used.corpus.resolved();
  type.settings(settings);

  // The engine follows from the network that the type took, and the optimizer that anyone named.
  Config wanted = settings.used;
  if (config.training.optimizer) wanted.training.optimizer = config.training.optimizer;
  if (config.training.batch_size) wanted.training.batch_size = config.training.batch_size;
  choose_engine(wanted).take_settings(settings);
  settings.finish();
  return settings;
}

// The keys of `config` itself that nobody took, apart from those that its changes made useless.
std::vector<std::string> idle_keys(const Settings& settings, const Config& config) {
  std::vector<std::string> keys = settings.unused();
  if (keys.empty()) return keys;
  std::erase_if(keys,
                [chosen = config.chosen_keys()](const auto& key) { return !chosen.contains(key); });
  if (keys.empty() || !config.unchanged) return keys;
  const std::vector<std::string> idle_before = take_all(*config.unchanged).unused();
  const SettingList before = config.unchanged->flattened();
  for (const auto& setting : config.flattened()) {
    if (std::ranges::count(before, setting) > 0 &&
        std::ranges::count(idle_before, setting.first) == 0)
      std::erase(keys, setting.first);
  }
  return keys;
}

// Nothing if the settings contradict each other.
std::optional<Settings> try_with(Config config, const SettingList& more) {
  try {
    for (const auto& [key, value] : more) config.set(key, value);
    return take_all(config);
  } catch (const nn::Error&) {
    return std::nullopt;
  }
}

// Takes over each earlier setting that leaves no more of the config's own keys idle than before.
Settings inherit_what_fits(const Config& config, const SettingList& earlier) {
  std::optional<Settings> best = try_with(config, {});
  SettingList taken;
  for (const auto& setting : earlier) {
    taken.push_back(setting);
    std::optional<Settings> trial = try_with(config, taken);
    if (trial && (!best || idle_keys(*trial, config).size() <= idle_keys(*best, config).size())) {
      best = std::move(trial);
    } else {
      taken.pop_back();
    }
  }
  return best ? *best : take_all(config);
}

}  // namespace

Settings choose_settings(const Config& config, const SettingList& earlier) {
  SettingList offered = earlier;
  std::erase_if(offered, [chosen = config.chosen_keys()](const auto& one) {
    return chosen.contains(one.first);
  });
  std::optional<Settings> settings = try_with(config, offered);
  if (settings && idle_keys(*settings, config).empty()) return *settings;

  settings = inherit_what_fits(config, offered);
  if (const auto keys = idle_keys(*settings, config); !keys.empty()) {
    throw nn::Error(
        "{} {} no effect with the other settings of this {} model on {}: remove {}, or use null",
        nn::join(keys, " and "), keys.size() == 1 ? "has" : "have", settings->used.model.type,
        choose_engine(settings->used).title, keys.size() == 1 ? "it" : "them");
  }
  return *settings;
}

}  // namespace models
