// What an optimizer is. A new one overrides `update`; clipping, weight decay, schedules, sparse
// gradients and threads come with the base class.
#pragma once

#include <functional>
#include <span>
#include <type_traits>
#include <vector>

#include "nn/core/autodiff.hpp"

namespace nn {

/// A learning rate: a number, or any function of the step, which counts from 0.
struct Schedule {
  Schedule(double rate) : at([rate](Index) { return rate; }) {}

  template <class Function>
    requires std::is_invocable_r_v<double, Function, Index>
  Schedule(Function function) : at(std::move(function)) {}

  std::function<double(Index step)> at;
};

/// Limits on gradients, each off at 0: Keras's clipvalue, clipnorm and global_clipnorm.
struct Clipping {
  float value = 0;
  float norm = 0;
  float global_norm = 0;
};

class Optimizer {
 public:
  /// A contiguous chunk of one weight's values, with the same chunk of its gradient and its state.
  struct Stretch {
    std::span<float> weight;
    std::span<const float> gradient;
    std::span<const std::span<float>> state;
    float rate;
  };

  /// `state` has the starting value of each number that is kept for every weight: {0, 0} for Adam.
  explicit Optimizer(Schedule rate, std::vector<float> state = {}, Clipping clip = {},
                     double decay = 0);
  virtual ~Optimizer() = default;

  /// Takes one step. Returns false if that left a value infinite or NaN.
  bool apply(std::vector<Tensor> gradients, const Variables& weights);

  /// Takes one step down the gradient of a loss.
  void minimize(const Variable& loss, const Variables& weights) {
    apply(gradients(loss, weights), weights);
  }

  /// Scales the steps of a table's rows, or of its columns, each by its own factor. 0 freezes one.
  void set_rate_scales(const Variable& table, std::vector<float> rate_scales,
                       bool by_column = false);

  /// The tensors kept for a weight.
  std::vector<Tensor>& state(const Variable& weight) { return record(weight).state; }

  Schedule learning_rate;
  Clipping clipping;
  double weight_decay;   ///< As in AdamW: before a step, weight -= rate · weight_decay · weight.
  Index iterations = 0;  ///< The steps taken before this one.

 protected:
  /// Updates a chunk, element by element. It is called from several threads at once.
  virtual void update(const Stretch& chunk) const = 0;

  /// Whether rows of a table that have no gradient may be left alone.
  virtual bool skips_idle_rows() const { return false; }

 private:
  struct Record {
    Variable weight;
    std::vector<Tensor> state{};
    std::vector<float> rate_scales{};
    bool by_column = false;
  };

  Record& record(const Variable& weight);
  bool apply_one(const Tensor& gradient, const Variable& weight, float rate);

  std::vector<float> initial_state_;
  std::vector<Record> records_;
};

}  // namespace nn
