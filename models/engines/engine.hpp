// What trains a network. There are two engines, and only choice.cpp knows which a run gets.
#pragma once

#include <functional>
#include <map>

#include "models/engines/cluster.hpp"
#include "models/types/registry.hpp"
#include "models/types/vector_source.hpp"
#include "nn/train/model.hpp"

namespace models {

class Engine {
 public:
  /// Either may set the progress's `stop`.
  struct Hooks {
    std::function<void(nn::Progress&)> after_step;
    std::function<void(nn::Progress&)> after_epoch;
  };

  /// What an engine says about itself.
  struct Facts {
    std::string name;          ///< In run.json.
    std::string title;         ///< In a sentence, after "on".
    std::string step_rule;     ///< How its steps differ from plain gradient descent on one example.
    std::string arithmetic{};  ///< What processes must have in common to give the same bytes.
    bool reproducible = true;
    double shown_rate = 0;  ///< A rate that suits one example's step in --explain.
    double safe_rate = 0;   ///< A rate to try if the loss runs away.
    double checkpoint_bytes = 0;
    std::optional<double> estimated_seconds{};

    std::string unit{};  ///< What its speed is measured in.
    Index units_per_epoch = 0;

    /// In the first epoch, if it counts them. Subsampling gives later ones a few more or fewer.
    std::optional<Index> examples{};
    std::optional<Index> validation_examples{};
    Range held_out{};
  };

  virtual ~Engine() = default;

  const Facts& facts() const { return facts_; }

  /// Trains the model from `progress` on, until the last epoch ends or a hook stops it. Throws
  /// nn::Diverged if the loss runs away.
  virtual nn::Progress train(nn::Progress progress, const Hooks& hooks) = 0;

  /// Brings the model's weights up to date. A hook calls this before it looks at them.
  virtual void settle() {}

  /// The tables as they are now, until the next `settle`.
  virtual WordTables word_tables() = 0;

  /// Follows the corpus after its text has been replaced. Returns false if only a new engine can.
  virtual bool take_new_text() { return false; }

  /// The examples that it trains on, without the held-out ones.
  virtual nn::Dataset examples() const = 0;

  /// For each word, whether the finished training has reached its vector.
  virtual std::vector<bool> trained_words() = 0;

  /// How much of the present epoch is done, from 0 to 1.
  virtual double share_of_epoch(const nn::Progress& progress) const = 0;

  /// Adds what it needs to go on, besides the weights and the progress, and returns its count of
  /// steps. `load` takes both back.
  virtual Index save(nn::Safetensors& /*checkpoint*/) const { return 0; }
  virtual void load(const nn::Safetensors& /*checkpoint*/, Index /*steps*/) {}

  /// Measurements of the engine itself, for run.json.
  virtual std::map<std::string, double> statistics() const { return {}; }

  /// Something about its speed that the user should hear while it trains, or nothing.
  virtual std::string advice() const { return {}; }

 protected:
  Facts facts_;
};

/// For each word, the factor on the learning rate of its rows. None means 1 for all.
struct RateScales {
  std::vector<float> input{};
  std::vector<float> output{};

  /// The typical length of input rows that some other kind of model made, at a scale of its own.
  std::optional<double> foreign_length{};
};

/// What an engine is given to train.
struct EngineInput {
  Task task;
  const Network& network;
  nn::Model& model;
  RateScales rate_scales{};
  Cluster cluster{};
};

/// The bytes that training takes.
struct MemoryNeed {
  double tables = 0;  ///< It grows with the words.
  double other = 0;
  double batch = 0;  ///< It grows with the batch.
};

/// An engine before there is anything to train.
struct EngineKind {
  const char* title;
  void (*take_settings)(Settings&);
  /// Fits the settings to several processes, or says why that cannot be done.
  void (*spread)(Settings&, const Cluster&);
  MemoryNeed (*memory)(const Task&, const Network&);
  std::unique_ptr<Engine> (*make)(const EngineInput&);
};

/// The fused trainer if it can do exactly what the values of the settings ask, and else the layer
/// graph.
const EngineKind& choose_engine(const Config& config);

/// The corpus cut in two, for training and for validation.
struct Split {
  Range training;
  Range held_out;
  Index training_count;
  Index held_out_count;
};

/// Holds out `training.validation_split` of whatever `count` counts in a range, from the end.
Split split_corpus(const Task& task, const std::function<Index(Range)>& count, Index total);

}  // namespace models
