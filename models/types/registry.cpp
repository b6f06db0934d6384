#include "models/types/registry.hpp"

namespace models {
namespace {

struct Entry {
  ModelType type;
  std::optional<FusedRecipe> recipe;
};

std::map<std::string, Entry>& registry() {
  static std::map<std::string, Entry> types;
  return types;
}

const Entry& entry(const std::string& name) {
  return nn::find_named(registry(), name, "model type");
}

}  // namespace

bool register_model_type(const std::string& name, ModelType type,
                         std::optional<FusedRecipe> recipe) {
  if (!type.network || !type.examples)
    throw nn::Error("the model type \"{}\" needs a network and examples", name);
  if (!type.settings) type.settings = [](Settings&) {};
  if (type.title.empty()) type.title = name;
  if (!registry().emplace(name, Entry{std::move(type), recipe}).second)
    throw nn::Error("two model types are registered as \"{}\"", name);
  add_model_name(name);
  return true;
}

const ModelType& model_type(const std::string& name) { return entry(name).type; }
std::optional<FusedRecipe> fused_recipe(const std::string& name) { return entry(name).recipe; }
std::vector<std::string> model_type_names() { return nn::names_in(registry()); }

std::string type_name(const Config& config) {
  if (!config.model.type.empty()) return config.model.type;
  if (config.corpus.label) return "classifier";
  return config.corpus.resolved().tokenizer.has_items() ? "skip_gram" : "cbow";
}

nn::Dataset task_examples(const Task& task, Range range) {
  return model_type(task.config.model.type).examples(task, range);
}

}  // namespace models
