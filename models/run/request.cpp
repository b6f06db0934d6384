#include "models/run/request.hpp"

#include <set>

#include "models/run/output_folder.hpp"
#include "models/text/bytes.hpp"
#include "models/training.hpp"
#include "models/vectors/load.hpp"
#include "models/vectors/model_file.hpp"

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

// The network and the token rules of the model to extend, if it is one of ours.
Config inherited(const nn::Path& start_from) {
  Config config;
  nn::Safetensors file;
  file.metadata = load_vector_file(start_from).metadata;
  if (!file.metadata.contains("config")) return config;
  const Config old = stored_config(file);
  config.model = old.model;
  config.corpus.tokenizer = old.corpus.tokenizer;
  if (!old.corpus.stop_file()) config.corpus.stop_words = old.corpus.stop_words;
  // Without one, a model that only an optimizer put on the layer graph would lose its settings.
  config.training.optimizer = old.training.optimizer;
  return config;
}

}  // namespace

Config RunRequest::read_config(bool is_spread) const {
  const nn::Path checkpoint = folder() / checkpoint_name;
  std::optional<Config> stopped;
  if (resume && exists(checkpoint)) stopped = stored_config(nn::Safetensors::open(checkpoint));

  Config start;
  if (!config.empty()) {
    start = Config::load(config);
  } else if (corpus.empty() && resume) {
    if (!stopped && !exists(folder() / "run.json"))
      throw nn::Error("{} holds no run to resume", folder().string());
    start = stopped ? *stopped : Config::load(folder() / "run.json");
  } else if (const auto old = changed(start, *this).training.start_from;
             old && model_path(*old).extension() == ".safetensors") {
    start = inherited(*old);
  }
  Config result = changed(start, *this);
  if (auto& deterministic = result.training.deterministic;
      !deterministic && (stopped || is_spread)) {
    deterministic = stopped ? stopped->training.deterministic : true;
  }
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
