#include "models/engines/fused/schedule.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace models {
namespace {

// What is held back from k copies takes about k merges to arrive. That must be a short while in the
// run, so the run has at least this many merges for each copy.
constexpr double merges_a_copy = 32;

// A shorter piece takes longer to set up than to train.
constexpr double shortest_piece = 32;

// Merging all rows is most of the traffic. It happens at least this often in a run, for each
// process, and after this many tokens for each word, since only then can a checkpoint move on.
constexpr double full_merges_a_process = 4;
constexpr double tokens_a_word = 64;

Index power_of_two_below(double value, Index least, Index most) {
  const double limited = std::clamp(value, static_cast<double>(least), static_cast<double>(most));
  return static_cast<Index>(std::bit_floor(static_cast<std::uint64_t>(limited)));
}

}  // namespace

Schedule::Schedule(const Task& task, const Chunks& chunks, int processes, int most_workers) {
  const auto length = static_cast<double>(chunks.length());
  const double chunks_each = static_cast<double>(chunks.count()) / processes;
  const double run_each = chunks_each * length * static_cast<double>(*task.config.training.epochs);
  // On a few words, further workers would only repeat the same corrections.
  const double for_words = std::max(static_cast<double>(task.words()) / 32, 8.0);
  const double room =
      std::min({std::sqrt(run_each / (merges_a_copy * shortest_piece)), chunks_each, for_words});
  workers = static_cast<int>(std::clamp<double>(room, 1, most_workers));

  const double steps = run_each / (length * workers);
  // On a small vocabulary every row is busy, and merging them all costs little.
  const double longest_piece = std::max(8 * static_cast<double>(task.words()), 4 * shortest_piece);
  const double wanted = std::max(merges_a_copy * std::max(workers, processes) / steps,
                                 workers > 1 ? length / longest_piece : 1);
  rounds = power_of_two_below(2 * wanted, 1, chunks.length());
  longest_period = rounds;
  if (processes == 1) return;

  // The processes also agree at each merge on whether to stop, so none is far from the next.
  const double all_rounds = steps * static_cast<double>(rounds);
  shortest_period = power_of_two_below(all_rounds / (2 * merges_a_copy * processes), 1, 8 * rounds);
  const double tokens_a_round = length * workers * processes / static_cast<double>(rounds);
  const double longest_safe = all_rounds / (full_merges_a_process * processes);
  const double longest =
      std::min(longest_safe, tokens_a_word * static_cast<double>(task.words()) / tokens_a_round);
  longest_period = power_of_two_below(
      longest, std::max({rounds, shortest_period, Index{4} * workers}), Index{1} << 40);
  most_stretch = power_of_two_below(longest_safe / static_cast<double>(longest_period), 1, 4);

  // A row's held changes should arrive within some 64 uses of it.
  const double uses_a_merge = std::max(64.0 / processes, 4.0);
  period_at_one_use_ =
      uses_a_merge * all_rounds / static_cast<double>(*task.config.training.epochs);
}

Index Schedule::period(double uses) const {
  return power_of_two_below(period_at_one_use_ / (uses + 1e-9), shortest_period, longest_period);
}

}  // namespace models
