#include "models/training/snapshots.hpp"

#include <algorithm>

#include "models/training/word_tables.hpp"

namespace models {

Snapshots::Snapshots(const Task& task, Index dimensions)
    : words(frequent_words(task.corpus.vocabulary(), 2000)) {
  constexpr Index most_values = 2'500'000;
  const Index last = *task.config.training.epochs;
  const Index steps = std::clamp<Index>(most_values / (std::ssize(words) * dimensions) - 1, 1,
                                        std::min<Index>(last, 60));
  for (Index step = 0; step <= steps; ++step)
    epochs.push_back(step + (last - steps) * step * step / (steps * steps));
}

bool Snapshots::is_due(Index epoch) const {
  return vectors.size() < epochs.size() && epochs[vectors.size()] == epoch;
}

}  // namespace models
