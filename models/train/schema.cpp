// A default is written once, where it is taken. The schema learns it by resolving sample configs.
#include <nlohmann/json.hpp>

#include "models/train/resolve.hpp"
#include "models/types/registry.hpp"

namespace models {
namespace {

using Values = std::map<std::string, std::string>;

// The settings on which other defaults depend, besides the type.
const std::vector<std::pair<std::string, std::string>> switches{
    {"corpus.tokenizer", "whitespace"}, {"corpus.phrases.score", "npmi"},
    {"model.subwords", "true"},         {"model.output", "softmax"},
    {"training.batch_size", "256"},     {"training.optimizer", "sgd"},
    {"training.deterministic", "true"}, {"training.start_from", "FILE"},
    {"evaluation.analogies", "FILE"}};

// A default that differs between a tiny corpus and a huge one is a rule, which a page of the manual
// gives.
Values defaults_with(const std::string& key, const std::string& value) {
  Config config;
  config.set(key, value);
  const SettingList tiny = resolve(config, {}).flattened();
  Values values;
  for (auto [name, text] :
       resolve(config, {10'000'000'000, 1'000'000, 1'000'000, 100}).flattened()) {
    if (std::ranges::count(tiny, std::pair(name, text)) == 0) text = "by the corpus";
    std::erase(text, '"');
    if (name != key) values[name] = text.ends_with(".0") ? text.substr(0, text.size() - 2) : text;
  }
  return values;
}

// For each key: its defaults, and the cases in which each holds.
using Cases = std::vector<std::pair<std::string, std::vector<std::string>>>;

std::map<std::string, Cases> find_defaults() {
  std::map<std::string, Cases> all;
  const auto add = [&](const std::string& key, const std::string& value, const std::string& when) {
    Cases& cases = all[key];
    const auto same = std::ranges::find(cases, value, &Cases::value_type::first);
    (same == cases.end() ? cases.emplace_back(value, Cases::value_type::second_type()) : *same)
        .second.push_back(when);
  };
  for (const std::string& type : model_type_names()) {
    for (const auto& [key, value] : defaults_with("model.type", type)) add(key, value, type);
  }
  // A switch is named only where it brings a value that no earlier one brought.
  std::map<std::string, std::vector<std::string>> seen;
  for (const auto& [key, value] : defaults_with("model.type", type_name({}))) seen[key] = {value};
  for (const auto& [name, choice] : switches) {
    for (const auto& [key, value] : defaults_with(name, choice)) {
      if (std::ranges::count(seen[key], value) > 0) continue;
      seen[key].push_back(value);
      // These rates follow the corpus and the batch.
      if (key.ends_with("learning_rate") && choice == "sgd") continue;
      add(key, value,
          name == "training.batch_size" ? "others on the layer graph"
                                        : name.substr(name.rfind('.') + 1) + "=" + choice);
    }
  }
  return all;
}

std::string sentence(const Cases& cases) {
  if (cases.size() == 1) return fmt::format(" Unset: {}.", cases[0].first);
  std::vector<std::string> parts;
  for (const auto& [value, when] : cases)
    parts.push_back(when == model_type_names() ? value : value + " for " + nn::join(when));
  return fmt::format(" Unset: {}.", nn::join(parts, "; "));
}

}  // namespace

nn::Json config_schema() {
  Config blank;
  nn::Json schema = {{"$schema", "http://json-schema.org/draft-07/schema#"},
                     {"title", "Wordloom config"}};
  schema.update(nn::fields_schema([&](nn::Fields& all) { blank.fields(all); }));
  for (const auto& [key, cases] : find_defaults()) {
    std::string path;
    for (const char letter : "." + key)
      path += letter == '.' ? "/properties/" : std::string(1, letter);
    nn::Json& entry = schema[nn::Json::json_pointer(path)];
    const std::string help = entry["description"];
    // A default that is a rule, and no value, is told by the help itself.
    if (!entry.contains("default") && help.find("Unset:") == std::string::npos)
      entry["description"] = help + sentence(cases);
  }
  schema["properties"]["model"]["properties"]["type"].erase("default");
  schema["properties"]["$schema"] = {{"description", "This schema, for editors."},
                                     {"type", "string"}};
  return schema;
}

}  // namespace models
