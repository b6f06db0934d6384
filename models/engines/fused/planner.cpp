#include "models/engines/fused/planner.hpp"

#include <absl/container/flat_hash_map.h>

namespace models {
namespace {

// Ordinary text seldom reaches this limit. It grows with a rate that is far too high, so that such
// a run ends with an error and not with poor vectors.
float longest_step(const TrainingConfig& config) {
  return static_cast<float>(1.3 * std::max(*config.learning_rate / 0.1, 1.0));
}

// A block has far fewer windows than the corpus has words. Otherwise each row would be in it many
// times over, and learn from old values all the time.
int cbow_windows_per_block(std::span<const Index> counts, const WindowGenerator& generator) {
  double sum = 0;
  double squares = 0;
  for (Id id = 0; const Index count : counts) {
    const double kept = static_cast<double>(count) * generator.share_kept(id++);
    sum += kept;
    squares += kept * kept;
  }
  // So many equally frequent words would meet each other as often.
  const double effective_words = sum * sum / std::max(squares, 1e-9);
  return static_cast<int>(std::clamp<double>(effective_words / 4, 1, most_windows_per_block));
}

// They lie as far apart in a short block as in a full one. But a step of under three takes as long
// as one of three.
int cbow_windows_per_step(int block) {
  constexpr int gap = most_windows_per_block / most_cbow_windows_per_step;
  return std::max(static_cast<int>(nn::divide_up(block, gap)), std::min(block / 4, 3));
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
      windows_per_block_(averages_ ? cbow_windows_per_block(task.corpus.frequencies(), generator_)
                                   : most_windows_per_block),
      // A worker copies each row that it uses, so it makes the most of skip-gram's many samples.
      steps_a_draw_(task.config.training.workers > 1 && !averages_ ? 3 : 1),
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
  plan.windows_per_block = windows_per_block_;
  plan.longest_step = longest_step(config_);
  if (tree_) {
    add_paths(plan);
  } else {
    add_samples(plan, noise_stream(range, epoch));
  }
  if (!corpus_.bags().are_plain())
    plan.bags = own_bags(corpus_.bags().of_words(), plan.windows.tokens);
  return plan;
}

// Paths have too little in common to share a step.
void Planner::add_paths(Plan& plan) const {
  for (const Window& window : plan.windows.list) {
    for (const auto& [node, sign] : tree_->path(plan.windows.tokens[window.centre])) {
      plan.rows.push_back(node);
      plan.turns.push_back(sign);
    }
    plan.starts.push_back(std::ssize(plan.rows));
  }
}

// A step's rows are its windows' centres, and then the negative samples that they share.
void Planner::add_samples(Plan& plan, nn::Random random) const {
  const auto& [tokens, windows] = plan.windows;
  plan.windows_per_step =
      averages_ ? cbow_windows_per_step(windows_per_block_) : skip_gram_windows_per_step;
  const Index steps = plan.steps_needed();
  // Steps that share a draw must be far apart, or they have the same contexts too.
  const Index draws = std::max(nn::divide_up(steps, steps_a_draw_), std::min<Index>(steps, 100));
  const auto noise = noise_->draw(draws * negatives_, random);
  plan.rows.resize(windows.size() + steps * negatives_);
  plan.starts.reserve(steps + 1);
  auto next = plan.rows.begin();
  for (Index step = 0; step < steps; ++step) {
    const StepWindows own = plan.windows_of(step);
    for (int w = 0; w < own.count; ++w) *next++ = tokens[windows[own[w]].centre];
    next = std::copy_n(&noise[step % draws * negatives_], negatives_, next);
    plan.starts.push_back(next - plan.rows.begin());
  }
}

}  // namespace models
