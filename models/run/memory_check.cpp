#include "models/run/memory_check.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <fstream>

#include "models/engines/engine.hpp"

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

}  // namespace

void check_memory(const Task& task, const Network& network) {
  const Config& config = task.config;
  const auto [model, batch] = choose_engine(config).memory(task, network);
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
