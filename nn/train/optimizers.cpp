#include "nn/train/optimizers.hpp"

#include <cmath>
#include <numbers>

#include "nn/base/error.hpp"
#include "nn/cpu/kernels.hpp"

namespace nn {
namespace {

class SGDOptimizer : public Optimizer {
 public:
  explicit SGDOptimizer(const SGDOptions& options)
      : Optimizer(options.learning_rate, std::vector<float>(options.momentum == 0 ? 0 : 1),
                  options.clipping, options.weight_decay),
        momentum_(options.momentum),
        nesterov_(options.nesterov) {}

 private:
  void update(const Stretch& chunk) const override {
    const auto [w, g, state, rate] = chunk;
    if (momentum_ == 0) {
      for (std::size_t i = 0; i < w.size(); ++i) w[i] -= rate * g[i];
      return;
    }
    const auto m = state[0];
    for (std::size_t i = 0; i < w.size(); ++i) {
      m[i] = momentum_ * m[i] - rate * g[i];
      w[i] += nesterov_ ? momentum_ * m[i] - rate * g[i] : m[i];
    }
  }

  bool skips_idle_rows() const override { return momentum_ == 0 && weight_decay == 0; }

  float momentum_;
  bool nesterov_;
};

class AdamOptimizer : public Optimizer {
 public:
  explicit AdamOptimizer(const AdamOptions& options)
      : Optimizer(options.learning_rate, {0, 0}, options.clipping, options.weight_decay),
        options_(options) {}

 private:
  void update(const Stretch& chunk) const override {
    const auto t = static_cast<double>(iterations + 1);
    const double correction =
        std::sqrt(1 - std::pow(options_.beta_2, t)) / (1 - std::pow(options_.beta_1, t));
    const kernels::AdamStep step{
        static_cast<float>(chunk.rate * correction), static_cast<float>(1 - options_.beta_1),
        static_cast<float>(1 - options_.beta_2), static_cast<float>(options_.epsilon)};
    kernels::adam(step, std::ssize(chunk.weight), chunk.gradient.data(), chunk.state[0].data(),
                  chunk.state[1].data(), chunk.weight.data());
  }

  bool skips_idle_rows() const override { return options_.lazy && weight_decay == 0; }

  AdamOptions options_;
};

class AdagradOptimizer : public Optimizer {
 public:
  explicit AdagradOptimizer(const AdagradOptions& options)
      : Optimizer(options.learning_rate, {options.initial_accumulator_value}, options.clipping,
                  options.weight_decay),
        epsilon_(options.epsilon) {}

 private:
  void update(const Stretch& chunk) const override {
    const auto [w, g, state, rate] = chunk;
    const auto squares = state[0];
    const float epsilon = epsilon_;
    for (std::size_t i = 0; i < w.size(); ++i) {
      squares[i] += g[i] * g[i];
      w[i] -= rate * g[i] / std::sqrt(squares[i] + epsilon);
    }
  }

  bool skips_idle_rows() const override { return weight_decay == 0; }

  float epsilon_;
};

double share(Index step, Index steps) {
  if (steps < 1) throw Error("a schedule needs at least 1 decay step, not {}", steps);
  return static_cast<double>(step) / static_cast<double>(steps);
}

}  // namespace

std::shared_ptr<Optimizer> SGD(const SGDOptions& options) {
  return std::make_shared<SGDOptimizer>(options);
}
std::shared_ptr<Optimizer> Adam(const AdamOptions& options) {
  return std::make_shared<AdamOptimizer>(options);
}
std::shared_ptr<Optimizer> Adagrad(const AdagradOptions& options) {
  return std::make_shared<AdagradOptimizer>(options);
}

std::shared_ptr<Optimizer> optimizer_named(const std::string& name) {
  if (name == "sgd") return SGD();
  if (name == "adam") return Adam();
  if (name == "adagrad") return Adagrad();
  throw Error(R"(there is no optimizer "{}", only "sgd", "adam" and "adagrad")", name);
}

Schedule ExponentialDecay(double initial, Index decay_steps, double decay_rate) {
  return [=](Index step) { return initial * std::pow(decay_rate, share(step, decay_steps)); };
}

Schedule PolynomialDecay(double initial, Index decay_steps, double end, double power) {
  return [=](Index step) {
    return end + (initial - end) * std::pow(1 - std::min(share(step, decay_steps), 1.0), power);
  };
}

Schedule CosineDecay(double initial, Index decay_steps, double alpha) {
  return [=](Index step) {
    const double wave =
        (1 + std::cos(std::numbers::pi * std::min(share(step, decay_steps), 1.0))) / 2;
    return initial * (alpha + (1 - alpha) * wave);
  };
}

}  // namespace nn
