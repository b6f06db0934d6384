// Watching and steering `fit`.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "nn/base/index.hpp"
#include "nn/base/lifetimes.hpp"

namespace nn {

class Model;

/// Each measure's value after every epoch: `history["val_loss"].back()`.
struct History {
  std::vector<std::pair<std::string, std::vector<double>>> series{};

  const std::vector<double>& operator[](const std::string& name) const&;
  OneOrMany<double> operator[](const std::string& name) const&& { return (*this)[name]; }
  void add(const std::string& name, double value);
};

/// How far `fit` has come. With the weights and the optimizer, it is all that resuming needs.
struct Progress {
  Index epoch = 0;     ///< Epochs finished.
  Index batch = 0;     ///< Batches finished in this epoch.
  Index examples = 0;  ///< Examples in those batches.
  double loss_sum = 0;
  std::map<std::string, double> metric_sums{};
  double targets = 0;  ///< What the sums are over: examples, or their steps, without padding.
  History history{};
  bool stop = false;  ///< A callback sets this to end the training.

  /// The mean over this epoch so far.
  double loss() const { return loss_sum / targets; }
  double metric(const std::string& name) const {
    return (metric_sums.contains(name) ? metric_sums.at(name) : 0) / targets;
  }
  double accuracy() const { return metric("accuracy"); }
};

/// Set only the moments that you need: `nn::Callback{.on_epoch_end = ...}`.
struct Callback {
  using Hook = std::function<void(Model&, Progress&)>;

  Hook on_train_begin{};
  Hook on_epoch_begin{};
  Hook on_batch_end{};
  Hook on_epoch_end{};
  Hook on_train_end{};
};

struct EarlyStoppingOptions {
  std::string monitor = "val_loss";
  double min_delta = 0;
  Index patience = 0;
  /// "min" or "max". Only a loss and an accuracy tell it by their names.
  std::string mode = "auto";
  bool restore_best_weights = false;
};

/// Stops once `patience` epochs have brought no improvement.
Callback EarlyStopping(const EarlyStoppingOptions& options = {});

/// Sets the learning rate before each epoch, from the epoch's number and the present rate.
Callback LearningRateScheduler(std::function<double(Index epoch, double rate)> schedule);

}  // namespace nn
