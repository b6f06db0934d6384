#include "models/run/request.hpp"

namespace models {

Config RunRequest::read_config() const {
  Config result = config.empty() ? Config() : Config::load(config);
  if (!config.empty()) result.unchanged = std::make_shared<const Config>(result);
  if (!corpus.empty()) {
    result.corpus.path = corpus.size() == 1 ? nn::TextOrList(corpus[0]) : corpus;
    result.corpus.resolve_paths(std::filesystem::current_path());
  }
  for (const std::string& setting : settings) {
    const auto equals = setting.find('=');
    if (equals == std::string::npos) throw nn::Error("a setting is KEY=VALUE, not {}", setting);
    result.set(setting.substr(0, equals), setting.substr(equals + 1));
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
