#include "models/engines/fused/planner.hpp"

namespace models {

Planner::Planner(const Task& task, FusedRecipe recipe)
    : generator_(task.corpus, task.config),
      negatives_(task.config.model.negatives.value_or(0)),
      reuses_noise_(recipe.averages_context),
      random_(nn::Random(task.config.training.seed).fork(nn::checksum("noise"))) {
  // As floats, which is how the layers hold them, so that both engines build the same tables.
  const auto whole = task.corpus.vocabulary().counts();
  const std::vector<float> counts(whole.begin(), whole.end());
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
                                  noise_stream(range, epoch));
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
