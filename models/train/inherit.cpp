#include "models/train/inherit.hpp"

#include <algorithm>

#include "models/train/resolve.hpp"
#include "nn/base/error.hpp"
#include "nn/cpu/machine.hpp"

namespace models {
namespace {

// Whether the settings go together, with no more of the chosen ones left without effect than
// before.
bool fits(const Config& config, const Config& before, const std::set<std::string>& chosen) {
  const auto idle = [&](const Config& one) {
    return std::ranges::count_if(unused_settings(one),
                                 [&](const std::string& key) { return chosen.contains(key); });
  };
  std::optional<Index> idle_now;
  try {
    idle_now = idle(config);
    return *idle_now <= idle(before);
  } catch (const nn::Error&) {
    return idle_now.has_value();
  }
}

// What the user chose always wins: an old setting that clashes with it is passed over.
void inherit(Config& config, const Config& old,
             const std::function<bool(const std::string&)>& passes_on) {
  const std::set<std::string> chosen = config.chosen_keys();
  for (const auto& [key, value] : old.flattened()) {
    if (chosen.contains(key) || !passes_on(key)) continue;
    Config trial = config;
    trial.set(key, value);
    if (fits(trial, config, chosen)) config = std::move(trial);
  }
  for (const std::string& key : unused_settings(config)) {
    if (!chosen.contains(key)) config.set(key, "null");
  }
}

}  // namespace

void inherit_run(Config& config, const Config& stopped) {
  Config old = stopped;
  // The run may have moved to a smaller machine.
  if (old.training.threads)
    old.training.threads = std::min(*old.training.threads, nn::available_cores());
  inherit(config, old, [](const std::string& /*key*/) { return true; });
}

void inherit_model(Config& config, const Config& old) {
  inherit(config, old, [&](const std::string& key) {
    if (key.starts_with("model."))
      return key == "model.type" || config.model.type == old.model.type;
    // A model keeps only the name of a file of stop words.
    if (key == "corpus.stop_words") return !old.corpus.stop_file();
    return key == "corpus.tokenizer" || key == "corpus.lowercase" ||
           key == "corpus.delete_characters" || key == "corpus.drop_digits" ||
           (key == "corpus.separator" && !config.corpus.group_by);
  });
}

}  // namespace models
