#include "models/engines/fused/planner.hpp"

#include <absl/container/flat_hash_map.h>

namespace models {
namespace {

// Ordinary text seldom reaches this limit. It grows with a rate that is far too high, so that such
// a run ends with an error and not with poor vectors.
float longest_step(const TrainingConfig& config) {
  return static_cast<float>(1.3 * std::max(*config.learning_rate / 0.1, 1.0));
}

// Neighbouring contexts have nearly the same mean, so in CBOW a shared negative sample would push
// the same words three times. A step takes one window from each third of the chunk instead.
void spread(std::vector<Window>& windows) {
  const std::vector<Window> in_order = windows;
  const Index third = std::ssize(windows) / most_windows_per_step;
  for (Index step = 0; step < third; ++step) {
    for (Index w = 0; w < most_windows_per_step; ++w)
      windows[step * most_windows_per_step + w] = in_order[w * third + step];
  }
}

// Returns the bags of the words among `tokens`, which it renumbers to point at them.
nn::Entries own_bags(const nn::Entries& all, std::vector<Id>& tokens) {
  absl::flat_hash_map<Id, Id> places(tokens.size());
  std::vector<Id> words;
  for (Id& token : tokens) {
    const auto [place, is_new] = places.try_emplace(token, places.size());
    if (is_new) words.push_back(token);
    token = place->second;
  }
  nn::Entries bags;
  for (const Id word : words) {
    bags.add_row(all, word);
    bags.end_row();
  }
  return bags;
}

}  // namespace

Planner::Planner(const Task& task, FusedRecipe recipe)
    : corpus_(task.corpus),
      config_(task.config.training),
      generator_(task.corpus, task.config),
      negatives_(task.config.model.negatives.value_or(0)),
      averages_(recipe.averages_context),
      // A worker copies each row that it uses, so it makes the most of its negative samples.
      steps_a_draw_(task.config.training.workers > 1 ? 3 : 1),
      random_(nn::Random(task.config.training.seed).fork(nn::checksum("noise"))) {
  // As floats, which is how the layers hold them, so that both engines build the same tables.
  const auto as_floats = [](std::span<const Index> counts) {
    return std::vector<float>(counts.begin(), counts.end());
  };
  if (task.config.model.output == Output::negative_sampling) {
    noise_.emplace(as_floats(task.corpus.noise_counts(*task.config.model.noise_exponent)),
                   *task.config.model.noise_exponent);
  } else {
    tree_.emplace(as_floats(task.corpus.vocabulary().counts()));
  }
}

Planner::Uses Planner::uses() const {
  Uses uses;
  for (Id id = 0; const Index count : corpus_.counts())
    uses.input.push_back(static_cast<double>(count) * generator_.share_kept(id++));
  // Negative samples are left out: they soon score so low that they hardly move their rows.
  uses.output = uses.input;
  if (tree_) std::ranges::fill(uses.output, 0);
  const nn::Entries& bags = corpus_.bags().of_words();
  uses.input.resize(corpus_.bags().rows());
  for (Id id = 0; id < std::ssize(uses.output); ++id) {
    if (tree_) {
      for (const auto& turn : tree_->path(id)) uses.output[turn.node] += uses.input[id];
    }
    for (Index i = bags.starts[id] + 1; i < bags.starts[id + 1]; ++i)
      uses.input[bags.columns[i]] += uses.input[id];
  }
  return uses;
}

Plan Planner::plan(Range range, Index epoch) const {
  Plan plan{generator_.windows(range, config_.earlier_epochs + epoch), averages_};
  plan.longest_step = longest_step(config_);
  if (tree_) {
    add_paths(plan);
  } else {
    if (averages_) spread(plan.windows.list);
    add_samples(plan, noise_stream(range, epoch));
  }
  for (auto& labels : plan.labels) labels.resize(plan.rows.size() + spare_labels);
  if (!corpus_.bags().are_plain())
    plan.bags = own_bags(corpus_.bags().of_words(), plan.windows.tokens);
  return plan;
}

// Paths have too little in common to share a step.
void Planner::add_paths(Plan& plan) const {
  for (const Window& window : plan.windows.list) {
    for (const auto& [node, sign] : tree_->path(plan.windows.tokens[window.centre])) {
      plan.rows.push_back(node);
      plan.labels[0].push_back(sign);
    }
    plan.starts.push_back(std::ssize(plan.rows));
  }
}

// A step's rows are its windows' centres, and then the negative samples that they share.
void Planner::add_samples(Plan& plan, nn::Random random) const {
  const auto& [tokens, windows] = plan.windows;
  constexpr int together = most_windows_per_step;
  plan.windows_per_step = together;
  const Index steps = nn::divide_up(std::ssize(windows), together);
  // Steps that share a draw must be far apart, or they have the same contexts too.
  const Index draws = std::max(nn::divide_up(steps, steps_a_draw_), std::min<Index>(steps, 100));
  const auto noise = noise_->draw(draws * negatives_, random);
  const Index length = together + negatives_;
  plan.rows.resize(steps * length);
  for (auto& labels : plan.labels) labels.assign(plan.rows.size() + spare_labels, 0);
  for (Index step = 0; step < steps; ++step) {
    Id* const rows = &plan.rows[step * length];
    std::copy_n(&noise[step % draws * negatives_], negatives_, rows + together);
    for (int w = 0; w < together; ++w) {
      const Index index = std::min(step * together + w, std::ssize(windows) - 1);
      const Id centre = rows[w] = tokens[windows[index].centre];
      float* const labels = &plan.labels[w][step * length];
      labels[w] = 1;
      for (Index j = together; j < length; ++j) labels[j] = rows[j] == centre ? 0 : -1;
    }
    plan.starts.push_back((step + 1) * length);
  }
}

}  // namespace models
