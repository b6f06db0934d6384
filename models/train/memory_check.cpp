#include "models/train/memory_check.hpp"

#include <algorithm>

#include "models/engines/engine.hpp"
#include "nn/cpu/buffer.hpp"
#include "nn/cpu/machine.hpp"

namespace models {
namespace {

constexpr double mebibyte = 1 << 20;

// All that a run takes from here on, if it had this many words.
double bytes_needed(const Task& task, const Network& network, Index words, bool with_report) {
  const auto [tables, other, batch] = choose_engine(task.config).memory(task, network);
  const double engine =
      tables * static_cast<double>(words) / static_cast<double>(task.words()) + other + batch;
  const auto row = static_cast<double>(4 * network.input_table.weight.shape()[1]);
  // Two snapshots, the report's work on them in double precision, and a step's working rows.
  const double rows =
      200 + (with_report ? 8 * static_cast<double>(std::min<Index>(words, 2000)) : 0);
  // Freed blocks are kept for a while; and each thread has a stack and buffers.
  return engine + std::min<double>(engine, nn::most_spare_bytes) + rows * row +
         (32 + 12 * *task.config.training.threads) * mebibyte;
}

// The largest value up to `most` that fits, or 0.
Index largest(Index most, const std::function<bool(Index)>& fits) {
  Index least = 0;
  while (least < most) {
    const Index middle = most - (most - least) / 2;
    fits(middle) ? least = middle : most = middle - 1;
  }
  return least;
}

}  // namespace

double check_memory(const Task& task, const Network& network, bool with_report) {
  const double room = 0.95 * nn::available_memory();
  const double need = bytes_needed(task, network, task.words(), with_report);
  if (need <= room) return room - need;

  // Each suggestion is put to the same test, with a margin, since the next run's room will differ.
  std::vector<std::string> fixes;
  const auto suggest = [&](const std::string& key, Index present,
                           const std::function<double(Index)>& need_at) {
    const Index value =
        largest(present - 1, [&](Index trial) { return need_at(trial) <= 0.9 * room; });
    if (value > 0) fixes.push_back(fmt::format("{} to {}", key, value));
  };
  for (const auto& [key, present] :
       {std::pair("training.batch_size", task.config.training.batch_size),
        std::pair("model.dimensions", task.config.model.dimensions)}) {
    suggest(key, present.value_or(0), [&, name = key](Index value) {
      Config config = task.config;
      config.set(name, std::to_string(value));
      const Task smaller{config, task.corpus};
      return bytes_needed(smaller, build_network(smaller), task.words(), with_report);
    });
  }
  suggest("vocabulary.max_size", task.words(),
          [&](Index words) { return bytes_needed(task, network, words, with_report); });
  throw nn::Error("training this model takes {:.2f} GiB, and there is room for {:.2f}: {}",
                  need / 1024 / mebibyte, room / 1024 / mebibyte,
                  fixes.empty() ? "no one setting makes it fit, so give it more memory, or narrow "
                                  "model.dimensions or model.layers and use fewer words and threads"
                                : "set " + nn::join(fixes, ", or "));
}

}  // namespace models
