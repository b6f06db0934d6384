// The optimizers and schedules, with Keras's arithmetic and defaults.
#pragma once

#include <memory>

#include "nn/train/optimizer.hpp"

namespace nn {

struct SGDOptions {
  Schedule learning_rate = 0.01;
  float momentum = 0;
  bool nesterov = false;
  Clipping clipping{};
  double weight_decay = 0;
};

struct AdamOptions {
  Schedule learning_rate = 0.001;
  double beta_1 = 0.9;
  double beta_2 = 0.999;
  double epsilon = 1e-7;
  bool lazy =
      false;  ///< Leave alone the rows of a table that a batch does not use, if there is no decay.
  Clipping clipping{};
  double weight_decay = 0;
};

struct AdagradOptions {
  Schedule learning_rate = 0.001;
  float initial_accumulator_value = 0.1F;
  float epsilon = 1e-7F;
  Clipping clipping{};
  double weight_decay = 0;
};

std::shared_ptr<Optimizer> SGD(const SGDOptions& options = {});
std::shared_ptr<Optimizer> Adam(const AdamOptions& options = {});
std::shared_ptr<Optimizer> Adagrad(const AdagradOptions& options = {});

/// The same, given only the learning rate: `Adam(0.01)`.
inline auto SGD(Schedule rate) { return SGD(SGDOptions{std::move(rate)}); }
inline auto Adam(Schedule rate) { return Adam(AdamOptions{std::move(rate)}); }
inline auto Adagrad(Schedule rate) { return Adagrad(AdagradOptions{std::move(rate)}); }

/// "sgd", "adam" or "adagrad", with its defaults.
std::shared_ptr<Optimizer> optimizer_named(const std::string& name);

/// initial · decay_rate^(step / decay_steps)
Schedule ExponentialDecay(double initial, Index decay_steps, double decay_rate);

/// From `initial` to `end` over `decay_steps`, in a straight line unless given a power.
Schedule PolynomialDecay(double initial, Index decay_steps, double end = 0.0001, double power = 1);

/// From `initial` to alpha · initial along half a cosine.
Schedule CosineDecay(double initial, Index decay_steps, double alpha = 0);

}  // namespace nn
