#include "models/sampled/planner.hpp"

namespace models {

Planner::Planner(const Task& task, std::span<const float> counts)
    : generator_(task.corpus, task.config),
      negatives_(task.config.model.negatives.value_or(0)),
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
  nn::Random random = random_.fork(epoch).fork(range.first);
  rows.resize(windows.list.size() * (1 + negatives_));
  answers.assign(rows.size(), -1);
  Index next = 0;
  for (const Window& window : windows.list) {
    const Id target = windows.tokens[window.centre];
    answers[next] = 1;
    rows[next++] = target;
    for (int i = 0; i < negatives_; ++i) {
      rows[next] = noise_->draw(random);
      if (rows[next] != target) ++next;  // The target is no noise, and is passed over.
    }
    starts.push_back(next);
  }
  rows.resize(next);
  return plan;
}

}  // namespace models
