#include "models/run/request.hpp"

#include <set>

#include "models/io/bytes.hpp"
#include "models/run/output_folder.hpp"
#include "models/train/inherit.hpp"
#include "models/training.hpp"

namespace models {
namespace {

Config changed(Config config, const RunRequest& request) {
  const auto stray = unused_settings(config);
  if (const auto& files = request.corpus; !files.empty()) {
    config.corpus.path = files.size() == 1 ? nn::TextOrList(files[0]) : files;
    config.corpus.resolve_paths(std::filesystem::current_path());
  }
  std::set<std::string> kept(stray.begin(), stray.end());
  for (const std::string& setting : request.settings) {
    const auto equals = setting.find('=');
    if (equals == std::string::npos) throw nn::Error("a setting is KEY=VALUE, not {}", setting);
    config.set(*kept.insert(setting.substr(0, equals)).first, setting.substr(equals + 1));
  }
  // Choosing another model also gives up the settings that only the first had.
  for (const std::string& key : unused_settings(config)) {
    if (!kept.contains(key) && !kept.contains(key.substr(0, key.find('.'))))
      config.set(key, "null");
  }
  return config;
}

}  // namespace

Config RunRequest::read_config(bool is_spread) const {
  Config result = changed(config.empty() ? Config() : Config::load(config), *this);
  if (resume && exists(folder() / checkpoint_name)) {
    inherit_run(result, stored_config(nn::Safetensors::map(folder() / checkpoint_name)));
  } else if (resume && exists(folder() / "run.json")) {
    inherit_run(result, Config::load(folder() / "run.json"));
  } else if (resume && config.empty() && corpus.empty()) {
    throw nn::Error("{} holds no run to resume", folder().string());
  }
  if (is_spread && !result.training.deterministic) result.training.deterministic = true;
  return result;
}

nn::Path RunRequest::folder() const {
  if (!out.empty()) return out;
  if (config.empty() && corpus.empty())
    throw nn::Error("a run without files needs an output folder");
  if (config.empty() && corpus[0] == "-") return "out/stdin";
  nn::Path name = (absolute(nn::Path(config.empty() ? corpus[0] : config)) / "")
                      .lexically_normal()
                      .parent_path()
                      .filename();
  return "out" / unpacked_name(name).stem();
}

}  // namespace models
