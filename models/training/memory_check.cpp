#include "models/training/memory_check.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <fstream>
#include <set>

#include "models/sampled/kernel.hpp"

namespace models {
namespace {

constexpr double gibibyte = 1 << 30;

// The machine's memory, or less under a container's or the shell's limit.
double memory_limit() {
  double limit =
      static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  if (double cgroup = 0; std::ifstream("/sys/fs/cgroup/memory.max") >> cgroup)
    limit = std::min(limit, cgroup);
  if (rlimit shell{}; getrlimit(RLIMIT_AS, &shell) == 0)
    limit = std::min(limit, static_cast<double>(shell.rlim_cur));
  return limit;
}

struct Floats {
  double weights = 0;
  double per_example = 0;  // The layers' outputs, apart from those that stay one-hot.
};

Floats count_floats(const Network& network) {
  Floats floats;
  std::set<const void*> seen;
  const std::function<bool(const nn::Symbol&)> visit = [&](const nn::Symbol& symbol) {
    if (!symbol->layer || !seen.insert(symbol.get()).second) return symbol->layer != nullptr;
    bool is_dense = !symbol->layer->weights().empty();
    for (const nn::Symbol& input : symbol->inputs) is_dense |= visit(input);
    if (seen.insert(symbol->layer.get()).second) {
      for (const auto& weight : symbol->layer->weights())
        floats.weights += static_cast<double>(weight.variable.value().size());
    }
    double width = 1;
    for (const Index extent : std::span(symbol->shape).subspan(1))
      width *= static_cast<double>(extent);
    if (is_dense) floats.per_example += width;
    return is_dense;
  };
  visit(network.output);
  return floats;
}

}  // namespace

void check_memory(const Task& task, const Network& network) {
  const Config& config = task.config;
  const auto [weights, per_example] = count_floats(network);
  double model = 0;
  double batch = 0;
  if (is_fused(config)) {
    // Padded rows are converted one table at a time; computed vectors are a third table.
    const Index width = *config.model.dimensions;
    const bool third_table = padded(width) != width || *config.model.vectors != VectorSource::input;
    model = 4.0 * static_cast<double>(task.words() * padded(width)) * (third_table ? 3 : 2);
  } else {
    model = 4 * weights *
            (config.training.optimizer == OptimizerKind::sgd ? 3 : 4);  // With state and gradients.
    const Index examples =
        task.corpus.size() * 2 * config.model.window.value_or(task.corpus.longest_sentence());
    const double questions = config.model.output == Output::hierarchical_softmax
                                 ? 24
                                 : config.model.negatives.value_or(0);
    batch = 4 * 3 * per_example * (1 + questions) *
            static_cast<double>(std::min(*config.training.batch_size, examples));
  }
  const double room = 0.9 * memory_limit();
  if (model + batch <= room) return;

  const double shrink = 0.9 * room / (model + batch);
  const auto scaled = [&](Index size) {
    return std::max<Index>(static_cast<Index>(static_cast<double>(size) * shrink), 1);
  };
  const std::string fix =
      batch > model
          ? fmt::format("training.batch_size to {}",
                        std::max<Index>(
                            static_cast<Index>(static_cast<double>(*config.training.batch_size) *
                                               (room - model) / batch),
                            1))
      : config.model.dimensions
          ? fmt::format("model.dimensions to {}", scaled(*config.model.dimensions))
          : "narrower model.layers";
  throw nn::Error(
      "training this model takes {:.1f} GiB, and there is room for {:.1f}: set {}, or "
      "vocabulary.max_size to {}",
      (model + batch) / gibibyte, room / gibibyte, fix, scaled(task.words()));
}

}  // namespace models
