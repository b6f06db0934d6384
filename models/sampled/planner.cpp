#include "models/sampled/planner.hpp"

namespace models {

Planner::Planner(const Task& task, std::span<const float> counts)
    : generator_(task.corpus, task.config),
      negatives_(task.config.model.negatives.value_or(0)),
      reuses_noise_(task.config.model.type == "cbow"),
      random_(nn::Random(task.config.training.seed).fork(nn::checksum("noise"))) {
  if (task.config.model.output == Output::negative_sampling) {
    noise_.emplace(counts, *task.config.model.noise_exponent);
  } else {
    tree_.emplace(counts);
  }
}

Plan Planner::plan(Range range, Index epoch) const {
  Plan plan{generator_.windows(range, epoch)};
  auto& [windows, starts, rows, answers] = plan;
  starts.reserve(windows.list.size() + 1);
  if (tree_) {
    for (const Window& window : windows.list) {
      for (const auto& [node, sign] : tree_->path(windows.tokens[window.centre])) {
        rows.push_back(node);
        answers.push_back(sign);
      }
      starts.push_back(std::ssize(rows));
    }
    return plan;
  }
  // CBOW does little arithmetic with a row, and would mostly wait for memory. So each draw serves
  // two steps: far enough apart to have different contexts, near enough to stay in the cache.
  constexpr Index apart = 16;
  const Index steps = std::ssize(windows.list);
  const auto noise = noise_->draw((reuses_noise_ ? steps / 2 + apart : steps) * negatives_,
                                  random_.fork(epoch).fork(range.first));
  rows.resize(steps * (1 + negatives_));
  answers.resize(rows.size());
  Index next = 0;
  for (Index step = 0; step < steps; ++step) {
    const Id target = windows.tokens[windows.list[step].centre];
    rows[next] = target;
    answers[next++] = 1;
    const Index draw = reuses_noise_ ? step / (2 * apart) * apart + step % apart : step;
    for (const Id row : std::span(noise).subspan(draw * negatives_, negatives_)) {
      rows[next] = row;
      answers[next++] = row == target ? 0 : -1;
    }
    starts.push_back(next);
  }
  return plan;
}

}  // namespace models
