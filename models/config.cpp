#include "models/config.hpp"

#include <nlohmann/json.hpp>

#include "models/model_type.hpp"
#include "models/text/bytes.hpp"
#include "nn/error.hpp"

namespace models {
namespace {

constexpr Index largest_config = 4 << 20;

void flatten(const nn::Json& json, const std::string& path,
             std::vector<std::pair<std::string, std::string>>& settings) {
  for (const auto& [key, value] : json.items()) {
    if (value.is_object()) {
      flatten(value, fmt::format("{}{}.", path, key), settings);
    } else {
      settings.emplace_back(path + key,
                            value.dump(-1, ' ', false, nn::Json::error_handler_t::replace));
    }
  }
}

}  // namespace

void ModelConfig::fields(nn::Fields& fields) {
  fields("type", type, {.help = "The task and its network.", .choices = model_type_names()});
  fields("output", output,
         {.help = "How a word is predicted. Unset: softmax for a bigram, else negative_sampling.",
          .choices = {"softmax", "negative_sampling", "hierarchical_softmax"}});
  fields("dimensions", dimensions,
         {"The length of a word vector. Unset: 100, or that of training.start_from.", 1, 65'536});
  fields("window", window,
         {"How many words on each side are a word's context. Unset: 8 for skip_gram, 5 for cbow, "
          "10 for glove.",
          1, widest_window});
  fields("shrink_windows", shrink_windows,
         {"Draw each window's radius from 1 to window, so that near words count more. Unset: true, "
          "but not for softmax."});
  fields("whole_line", whole_line,
         {"Take all of a line as the context, in place of a window, as for baskets and sessions."});
  fields("target", target,
         {.help = "What a bigram predicts: the word after its two, or the second of them, which is "
                  "copying. Unset: next_word.",
          .choices = {"next_word", "second_word"}});
  fields("activation", activation,
         {.help = "Of the hidden layer. Unset: linear.", .choices = nn::activation_names()});
  fields("dropout", dropout,
         {"The share of hidden values dropped in training. Unset: 0.", 0, 0.99});
  fields("bias", bias,
         {.help = "The Dense layers' bias: none, one number a layer, or one a unit. Unset: vector "
                  "for softmax, else none.",
          .choices = {"none", "scalar", "vector"}});
  fields("initializer", initializer,
         {.help = "How kernels start. Unset: glorot_uniform for softmax, else word2vec.",
          .choices = nn::initializer_names()});
  fields("bias_initializer", bias_initializer,
         {.help = "How biases start. Unset: zeros.", .choices = nn::initializer_names()});
  fields("layers", layers,
         {"Up to 100 layers between the input and the output, in place of the hidden layer. Each "
          "has a type and that layer's settings."});
  fields("negatives", negatives, {"Noise words for each real one. Unset: 5.", 1, 1000});
  fields("noise_exponent", noise_exponent,
         {"Noise words are drawn in proportion to count to this power. Unset: 0.5.", -2, 2});
  fields("vectors", vectors,
         {.help = "A word's vector: its input row, its output row, their sum, the hidden values "
                  "that it gives, or their "
                  "running average where it is the target. Unset: running_average for a bigram, "
                  "sum for glove, else input.",
          .choices = {"input", "output", "sum", "hidden", "running_average"}});
}

void TrainingConfig::fields(nn::Fields& fields) {
  fields("epochs", epochs,
         {"Passes over the corpus. Unset: from the size of the corpus.", 1, 10'000'000});
  fields("learning_rate", learning_rate,
         {"The first step's size. Unset: Keras's for an optimizer, else 0.04, or 0.05 if "
          "deterministic.",
          1e-12, 1e6});
  fields("final_learning_rate", final_learning_rate,
         {"The rate falls to this in a straight line. Unset: 0 for glove, no fall with any other "
          "optimizer, else to "
          "0.0001.",
          0, 1e6});
  fields("subsample", subsample,
         {"Thins out words whose share of the corpus is well above this; 0 keeps all. Unset: 0 for "
          "softmax, else from the size of the corpus.",
          0, 1});
  fields(
      "optimizer", optimizer,
      {.help =
           "Unset: adam for softmax, else lazy_adam, which moves only the rows that a batch uses.",
       .choices = {"adam", "lazy_adam", "sgd", "adagrad"}});
  fields("batch_size", batch_size, {"Examples in each step. Unset: 256.", 1, 16'777'216});
  fields("momentum", momentum, {"For sgd. Unset: 0.", 0, 0.9999});
  fields("clip_norm", clip_norm,
         {"Scales the gradients down to this joint length; 0, or unset, does not.", 0});
  fields(
      "weight_decay", weight_decay,
      {"Each step takes this, times the rate, of every weight that it moves. Unset: 0.", 0, 1000});
  fields("validation_split", validation_split,
         {"The share held out, from the end of the corpus. Unset: 0.", 0, 0.99});
  fields("shuffle", shuffle, {"Take the examples in a new order in each epoch."});
  fields("seed", seed, {"Decides everything random.", 0});
  fields(
      "threads", threads,
      {"Unset: the cores that the process may use, but 1 for word2vec on under a million tokens.",
       1, 1024});
  fields("deterministic", deterministic,
         {"Give the same bytes at any number of threads or processes. Unset: true under mpirun."});
  fields("lanes", lanes,
         {"How many stretches a deterministic run trains side by side, and so how many threads it "
          "can use. Unset: 8.",
          1, 1024});
  fields(
      "checkpoint_seconds", checkpoint_seconds,
      {"The time between checkpoints. Unset: 30, or more if saving would take over 2% of the run.",
       0});
  fields("start_from", start_from, {"A model to extend, or anyone's vectors to start from."});
  fields("freeze", freeze,
         {"Keep the vectors of start_from's words exactly as they are. Unset: false."});
}

void EvaluationConfig::fields(nn::Fields& fields) {
  fields("analogies", analogies, {"A file of analogies, scored after each epoch."});
  fields("pairs", pairs, {"A file of rated word pairs, scored after each epoch."});
  fields("restrict", restrict,
         {"Analogies use this many words, from the start of the vocabulary. Unset: 30,000.", 1});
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

void Config::merge(const nn::Json& json, const nn::Path& base) {
  nn::read_fields(json, [this](nn::Fields& all) { fields(all); });
  corpus.resolve_paths(base);
  for (auto* path : {&training.start_from, &evaluation.analogies, &evaluation.pairs}) {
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
  return nn::write_fields([&](nn::Fields& all) { copy.fields(all); });
}

std::vector<std::pair<std::string, std::string>> Config::flattened() const {
  std::vector<std::pair<std::string, std::string>> settings;
  flatten(to_json(), "", settings);
  return settings;
}

nn::Json Config::schema() {
  Config defaults;
  nn::Json schema = {{"$schema", "http://json-schema.org/draft-07/schema#"},
                     {"title", "Wordloom config"}};
  schema.update(nn::fields_schema([&](nn::Fields& all) { defaults.fields(all); }));
  schema["properties"]["$schema"] = {{"description", "This schema, for editors."},
                                     {"type", "string"}};
  return schema;
}

}  // namespace models
