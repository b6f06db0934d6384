#include "nn/train/callbacks.hpp"

#include <utility>

#include "nn/base/error.hpp"
#include "nn/train/model.hpp"

namespace nn {

const std::vector<double>& History::operator[](const std::string& name) const& {
  for (const auto& [key, values] : series) {
    if (key == name) return values;
  }
  throw Error("the history has no \"{}\", only {}", name, join(names_in(series)));
}

void History::add(const std::string& name, double value) {
  for (auto& [key, values] : series) {
    if (key == name) return values.push_back(value);
  }
  series.push_back({name, {value}});
}

Callback EarlyStopping(const EarlyStoppingOptions& options) {
  struct Best {
    double badness = INFINITY;
    Index epoch = 0;
    std::map<std::string, Tensor> weights{};
  };
  const auto best = std::make_shared<Best>();
  std::string mode = options.mode;
  if (mode == "auto" && options.monitor.ends_with("loss")) mode = "min";
  if (mode == "auto" && options.monitor.ends_with("accuracy")) mode = "max";
  if (mode != "min" && mode != "max") {
    throw Error(
        R"(EarlyStopping cannot tell whether "{}" should rise or fall: set .mode to "min" or "max")",
        options.monitor);
  }
  const double sign = mode == "max" ? -1 : 1;
  return {
      .on_train_begin = [=](Model&, Progress&) { *best = {}; },
      .on_epoch_end =
          [=](Model& model, Progress& progress) {
            const double badness = sign * progress.history[options.monitor].back();
            if (badness < best->badness - options.min_delta) {
              *best = {badness, progress.epoch};
              if (options.restore_best_weights) best->weights = model.get_weights();
            } else if (progress.epoch - best->epoch >= options.patience) {
              progress.stop = true;
            }
          },
      .on_train_end = [=](Model& model,
                          Progress&) { model.set_weights(std::exchange(best->weights, {})); },
  };
}

Callback LearningRateScheduler(std::function<double(Index epoch, double rate)> schedule) {
  return {.on_epoch_begin = [schedule = std::move(schedule)](Model& model, Progress& progress) {
    Optimizer& optimizer = model.optimizer();
    optimizer.learning_rate =
        schedule(progress.epoch, optimizer.learning_rate.at(optimizer.iterations));
  }};
}

}  // namespace nn
