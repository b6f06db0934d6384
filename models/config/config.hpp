// Everything that describes a run. A setting left unset is chosen by `resolve`.
#pragma once

#include <any>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "models/corpus/windows.hpp"
#include "models/text/options.hpp"

namespace models {

constexpr int most_threads = 1024;
constexpr double usual_checkpoint_seconds = 30;

enum class Output { softmax, negative_sampling, hierarchical_softmax };
enum class Bias { none, scalar, vector };
enum class VectorSource { input, output, sum, hidden, running_average };
enum class OptimizerKind { adam, lazy_adam, sgd, adagrad };

constexpr bool is_adam(OptimizerKind kind) {
  return kind == OptimizerKind::adam || kind == OptimizerKind::lazy_adam;
}

struct ModelConfig {
  std::string type{};  ///< Empty if it is unset.
  std::optional<Output> output{};
  std::optional<Index> dimensions{};
  std::optional<Index> window{};
  std::optional<bool> shrink_windows{};
  std::optional<bool> whole_line{};
  std::optional<bool> subwords{};
  std::optional<int> min_ngram{};
  std::optional<int> max_ngram{};
  std::optional<Index> buckets{};
  std::optional<double> word_share{};
  std::optional<bool> pairs{};
  std::optional<std::string> activation{};
  std::optional<float> dropout{};
  std::optional<Bias> bias{};
  std::optional<std::string> initializer{};
  std::optional<std::string> bias_initializer{};
  std::optional<nn::ObjectList> layers{};
  std::optional<int> negatives{};
  std::optional<double> noise_exponent{};
  std::optional<VectorSource> vectors{};
  std::map<std::string, std::any> own{};  ///< The values of the model types' own keys; see Key.

  void fields(nn::Fields& fields);
};

/// Adds a value that `model.type` may have.
void add_model_name(const std::string& name);

/// Adds a key to the `model` section; `describe` declares it.
void add_model_key(const std::string& name,
                   std::function<void(nn::Fields&, ModelConfig&)> describe);

/// A key of the `model` section that a model type brings with it, as a constant in its own file:
/// `const Key<Index> gap("gap", {.help = "Words to skip.", .min = 0});`
template <class T>
class Key {
 public:
  Key(std::string name, nn::Rule rule) : name_(std::move(name)) {
    add_model_key(name_, [key = *this, rule](nn::Fields& fields, ModelConfig& model) {
      fields(key.name_, key.in(model), rule);
    });
  }

  std::optional<T>& in(ModelConfig& model) const {
    std::any& held = model.own.try_emplace(name_, std::optional<T>()).first->second;
    return std::any_cast<std::optional<T>&>(held);
  }

  std::optional<T> of(ModelConfig model) const { return in(model); }
  const std::string& name() const { return name_; }

 private:
  std::string name_;
};

struct TrainingConfig {
  std::optional<Index> epochs{};
  std::optional<double> learning_rate{};
  std::optional<double> final_learning_rate{};
  std::optional<double> subsample{};
  std::optional<OptimizerKind> optimizer{};
  std::optional<Index> batch_size{};
  std::optional<float> momentum{};
  std::optional<float> clip_norm{};
  std::optional<double> weight_decay{};
  std::optional<Index> patience{};
  std::optional<double> validation_split{};
  bool shuffle = true;
  Index seed = 1;
  std::optional<int> threads{};
  std::optional<bool> deterministic{};
  std::optional<int> workers{};  ///< Of a deterministic run. Its key is "lanes".
  std::optional<double> checkpoint_seconds{};
  std::optional<std::string> start_from{};
  std::optional<bool> freeze{};
  Index earlier_epochs = 0;  ///< Of the same model, whose random numbers must not come again.
  float initial_accumulator = 0.1F;  ///< Adagrad's. A model type may choose another.

  /// A run that stops early is only a trial. It starts again with nothing held out, and trains for
  /// the trial's best number of epochs. A model type may choose this.
  bool refits = false;

  void fields(nn::Fields& fields);
};

struct EvaluationConfig {
  std::optional<std::string> analogies{};
  std::optional<std::string> pairs{};
  std::optional<std::string> sessions{};
  std::optional<Index> restrict {};

  void fields(nn::Fields& fields);
};

using SettingList = std::vector<std::pair<std::string, std::string>>;

struct Config {
  CorpusOptions corpus{};
  VocabularyOptions vocabulary{};
  ModelConfig model{};
  TrainingConfig training{};
  EvaluationConfig evaluation{};
  std::set<std::string> named{};  ///< The keys that `merge` and `set` were given.

  /// The file that this config changes. Choosing another model gives up the settings that only the
  /// file's model had.
  std::shared_ptr<const Config> unchanged{};

  /// Reads a config, whose paths are relative to itself, or the one in a run.json.
  static Config load(const nn::Path& path);

  /// Takes over the settings that `json` names, with their paths relative to `base`.
  void merge(const nn::Json& json, const nn::Path& base);

  /// The resolved config that a checkpoint or a model holds as text.
  static Config stored(const std::string& json);

  /// Changes one setting, such as "model.window". The value is JSON if it parses, else a string.
  void set(const std::string& key, const std::string& value);

  nn::Json to_json() const;

  /// Every setting that is set, as its dotted key and its JSON text.
  SettingList flattened() const;

  /// The keys that someone chose, as opposed to those that are unset or merely have their default.
  std::set<std::string> chosen_keys() const;

  /// The same without any folders, and without what only affects the speed: fit to be passed on.
  Config shareable() const;

  /// The settings that shape the windows.
  operator WindowOptions() const;

  void fields(nn::Fields& fields);
};

}  // namespace models
