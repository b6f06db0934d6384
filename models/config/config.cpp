#include "models/config/config.hpp"

#include <nlohmann/json.hpp>

#include "nn/graph/initializers.hpp"
#include "nn/layers/activation.hpp"

namespace models {
namespace {

constexpr Index largest_config = 4 << 20;

std::vector<std::string>& model_names() {
  static std::vector<std::string> names;
  return names;
}

auto& model_keys() {
  static std::map<std::string, std::function<void(nn::Fields&, ModelConfig&)>> keys;
  return keys;
}

void flatten(const nn::Json& json, const std::string& path, SettingList& settings) {
  for (const auto& [key, value] : json.items()) {
    if (value.is_object()) {
      flatten(value, fmt::format("{}{}.", path, key), settings);
    } else {
      settings.emplace_back(path + key, nn::to_text(value));
    }
  }
}

}  // namespace

void add_model_name(const std::string& name) {
  model_names().insert(std::ranges::lower_bound(model_names(), name), name);
}

void add_model_key(const std::string& name,
                   std::function<void(nn::Fields&, ModelConfig&)> describe) {
  if (!model_keys().emplace(name, std::move(describe)).second)
    throw nn::Error("two model types declare the key model.{}", name);
}

// No help text repeats a default: the schema finds those by resolving configs.
void ModelConfig::fields(nn::Fields& fields) {
  fields("type", type,
         {.help = "The task and its network. Unset: cbow; skip_gram for items; classifier with a "
                  "corpus.label.",
          .choices = model_names()});
  fields("output", output,
         {.help = "How a word is predicted.",
          .choices = {"softmax", "negative_sampling", "hierarchical_softmax"}});
  fields("dimensions", dimensions,
         {"The length of a word vector. A classifier has a hidden layer only if this is set.", 1,
          65'536});
  fields("window", window, {"How many words on each side are a word's context.", 1, widest_window});
  fields("shrink_windows", shrink_windows,
         {"Draw each window's radius from 1 to window, so that near words count more."});
  fields("whole_line", whole_line,
         {"Take all of a line as the context, in place of a window, as for baskets. Unset: true "
          "for items without a window, unless corpus.order_by tells their order."});
  fields("subwords", subwords,
         {"Build each word from its character n-grams too, so that unseen words have vectors."});
  fields("min_ngram", min_ngram,
         {"The shortest n-grams, in characters. Unset: from the size of the corpus.", 1, 32});
  fields("max_ngram", max_ngram, {"The longest n-grams.", 1, 32});
  fields("buckets", buckets,
         {"Hash all n-grams to this many rows, as fastText does. Unset: each n-gram that two words "
          "share has a row of its own.",
          1, 10'000'000});
  fields("word_share", word_share,
         {"The least share of a word's vector that is its own row; its n-grams make the rest. At 0 "
          "all rows count alike, as in fastText.",
          0, 0.9});
  fields("pairs", pairs,
         {"Whether a classifier's bag has pairs of words too, such as \"not good\"."});
  for (const auto& [name, describe] : model_keys()) describe(fields, *this);
  fields("activation", activation,
         {.help = "Of the hidden layer.", .choices = nn::activation_names()});
  fields("dropout", dropout, {"The share of hidden values dropped in training.", 0, 0.99});
  fields("bias", bias,
         {.help = "The Dense layers' bias: none, one number a layer, or one a unit.",
          .choices = {"none", "scalar", "vector"}});
  fields("initializer", initializer,
         {.help = "How kernels start.", .choices = nn::initializer_names()});
  fields("bias_initializer", bias_initializer,
         {.help = "How biases start.", .choices = nn::initializer_names()});
  fields("layers", layers,
         {"Up to 100 layers between the input and the output, in place of the hidden layer. Each "
          "has a type and that layer's settings."});
  fields("negatives", negatives, {"Negative samples for each real word.", 1, 1000});
  fields("noise_exponent", noise_exponent,
         {"Negative samples are drawn in proportion to count to this power.", -2, 2});
  fields("vectors", vectors,
         {.help = "A word's vector: its input row, its output row, their sum, the hidden values "
                  "that it gives, or their running average where it is the target.",
          .choices = {"input", "output", "sum", "hidden", "running_average"}});
}

void TrainingConfig::fields(nn::Fields& fields) {
  fields("epochs", epochs,
         {"Passes over the corpus. Unset: from the size of the corpus; a classifier finds them by "
          "a trial.",
          1, 10'000'000});
  fields("learning_rate", learning_rate, {"The first step's size.", 1e-12, 1e6});
  fields("final_learning_rate", final_learning_rate,
         {"The rate falls to this in a straight line; without it, the rate stays level.", 0, 1e6});
  fields("subsample", subsample,
         {"Thins out words whose share of the corpus is well above this; 0 keeps all. Unset: from "
          "the size of the corpus, and off for a softmax.",
          0, 1});
  fields("optimizer", optimizer,
         {.help = "Trains on the layer graph. lazy_adam moves only the rows that a batch uses.",
          .choices = {"adam", "lazy_adam", "sgd", "adagrad"}});
  fields("batch_size", batch_size, {"Examples in each step of the optimizer.", 1, 16'777'216});
  fields("momentum", momentum, {"For sgd.", 0, 0.9999});
  fields("clip_norm", clip_norm,
         {"Scales the gradients down to this joint length; 0 does not.", 0});
  fields("weight_decay", weight_decay,
         {"Weight decay, as in AdamW: before each step, weight -= rate * weight_decay * weight.", 0,
          1000});
  fields("patience", patience,
         {.help = "Stop early, once so many epochs have not lowered the held-out loss. A "
                  "classifier then starts again, and trains on all rows for the best number.",
          .min = 1});
  fields("validation_split", validation_split,
         {"The share held out, from the end of the corpus; for a classifier, at random.", 0, 0.99});
  fields("shuffle", shuffle, {"Take the examples in a new order in each epoch."});
  fields("seed", seed, {"Decides everything random.", 0});
  fields("threads", threads,
         {"Unset: the cores that the process may use, but one for the fused trainer on a small "
          "corpus.",
          1, most_threads});
  fields("deterministic", deterministic,
         {"Give the same bytes at any number of threads, or in a cluster. Setting lanes turns it "
          "on."});
  fields("lanes", workers,
         {"The workers in each process of a deterministic run, and so the most threads that it can "
          "use. Under mpirun, the default is its threads.",
          1, most_threads});
  fields("checkpoint_seconds", checkpoint_seconds,
         {fmt::format("The time between checkpoints. Unset: {}, or more if saving is slow.",
                      usual_checkpoint_seconds),
          0});
  fields("start_from", start_from, {"A model to extend, or anyone's vectors to start from."});
  fields("freeze", freeze, {"Keep the vectors of start_from's words exactly as they are."});
}

void EvaluationConfig::fields(nn::Fields& fields) {
  fields("analogies", analogies, {"A file of analogies, scored after each epoch."});
  fields("pairs", pairs, {"A file of rated word pairs, scored after each epoch."});
  fields("sessions", sessions,
         {"Held-out sessions or baskets, in the form of the corpus, scored after each epoch."});
  fields("restrict", restrict,
         {"Analogies and pairs use this many words, from the start of the vocabulary. Unset: as "
          "many as `vectors evaluate` does.",
          1});
}

void Config::fields(nn::Fields& fields) {
  const auto section = [&](const char* key, const char* help, auto& part) {
    fields.section(key, help, [&part](nn::Fields& inner) { part.fields(inner); });
  };
  section("corpus", "The text, and how it becomes tokens.", corpus);
  section("vocabulary", "Which words get a vector.", vocabulary);
  section("model", "The network.", model);
  section("training", "How it learns.", training);
  section("evaluation", "Scores to follow while it learns.", evaluation);
}

Config Config::load(const nn::Path& path) {
  nn::Json json = nn::parse_json(read_text(path, largest_config), path.string());
  if (json.contains("wordloom") && json.contains("config")) json = nn::Json(json["config"]);
  if (json.is_object()) json.erase("$schema");
  Config config;
  try {
    config.merge(json, absolute(path).parent_path());
  } catch (const nn::Error& error) {
    throw nn::Error("{}: {}", path.string(), error.what());
  }
  return config;
}

Config Config::stored(const std::string& json) {
  Config config;
  config.merge(nn::parse_json(json, "the stored config"), "/");
  return config;
}

void Config::merge(const nn::Json& json, const nn::Path& base) {
  nn::read_fields(json, [this](nn::Fields& all) { fields(all); });
  SettingList settings;
  flatten(json, "", settings);
  for (const auto& [key, value] : settings) named.insert(key);
  corpus.resolve_paths(base);
  for (auto* path :
       {&training.start_from, &evaluation.analogies, &evaluation.pairs, &evaluation.sessions}) {
    if (*path) *path = (base / **path).lexically_normal();
  }
}

void Config::set(const std::string& key, const std::string& value) {
  nn::Json json = nn::Json::accept(value) ? nn::parse_json(value, key) : nn::Json(value);
  if (std::ranges::count(key, '.') > 8) throw nn::Error("unknown key {:.100}", key);
  for (std::string rest = "." + key; !rest.empty(); rest.resize(rest.rfind('.'))) {
    json = nn::Json::object({{rest.substr(rest.rfind('.') + 1), json}});
  }
  merge(json, std::filesystem::current_path());
}

nn::Json Config::to_json() const {
  Config copy = *this;
  nn::Json json = nn::write_fields([&](nn::Fields& all) { copy.fields(all); });
  if (model.type.empty()) json["model"].erase("type");
  return json;
}

SettingList Config::flattened() const {
  SettingList settings;
  flatten(to_json(), "", settings);
  return settings;
}

std::set<std::string> Config::chosen_keys() const {
  const auto defaults = Config().flattened();
  std::set<std::string> keys;
  for (const auto& setting : flattened()) {
    if (named.contains(setting.first) || std::ranges::count(defaults, setting) == 0)
      keys.insert(setting.first);
  }
  return keys;
}

Config Config::shareable() const {
  Config config = *this;
  const auto bare = [](const nn::Path& path) {
    return (path / "").parent_path().filename().string();
  };
  auto files = config.corpus.paths();
  for (std::string& file : files) file = bare(file);
  config.corpus.path = files.size() == 1 ? nn::TextOrList(files[0]) : files;
  if (const auto file = config.corpus.stop_file()) config.corpus.stop_words = bare(*file);
  for (auto* path : {&config.training.start_from, &config.evaluation.analogies,
                     &config.evaluation.pairs, &config.evaluation.sessions}) {
    if (*path) *path = bare(**path);
  }
  if (config.training.deterministic == true) config.training.threads.reset();
  config.training.checkpoint_seconds.reset();
  return config;
}

Config::operator WindowOptions() const {
  WindowOptions options{.shrinks = model.shrink_windows == true,
                        .whole_line = model.whole_line == true,
                        .subsample = training.subsample.value_or(0),
                        .seed = training.seed};
  if (model.window) options.radius = *model.window;
  return options;
}

}  // namespace models
