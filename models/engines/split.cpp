#include "models/engines/engine.hpp"

namespace models {

Split split_corpus(const Task& task, const std::function<Index(Range)>& count, Index total) {
  const Index size = task.corpus.size();
  const double share = task.holds_out ? task.config.training.validation_split.value_or(0) : 0;
  if (share == 0) return {{0, size}, {size, size}, total, 0};

  // The cut is found by halving the range in which it must lie.
  const Index wanted = nn::training_count(total, share);
  Range doubt{0, size};
  Index before = 0;
  while (doubt.size() > 1) {
    const Index middle = doubt.first + doubt.size() / 2;
    const Index more = count({doubt.first, middle});
    const bool fits = before + more <= wanted;
    if (fits) before += more;
    (fits ? doubt.first : doubt.last) = middle;
  }
  if (before == 0 || before == total)
    throw nn::Error("a training.validation_split of {} leaves one side of the corpus empty", share);
  return {{0, doubt.first}, {doubt.first, size}, before, total - before};
}

}  // namespace models
