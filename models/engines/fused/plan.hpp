// What the kernel is to do with one chunk of the corpus.
#pragma once

#include <cmath>
#include <optional>
#include <vector>

#include "models/corpus/windows.hpp"

namespace models {

/// Windows are trained in blocks. Whatever is a sum of input rows, a CBOW context or a bag, is
/// added up before its block, and its rows change after it. So a row is fetched twice in a block,
/// and not twice for each window that it is in.
constexpr int most_windows_per_block = 288;

/// The windows of a step share their negative samples. Skip-gram takes neighbours, which have most
/// of their words in common. CBOW takes windows that lie far apart: neighbours have nearly the same
/// mean, so one sample would push the same words many times.
constexpr int skip_gram_windows_per_step = 3;
constexpr int most_cbow_windows_per_step = 16;

/// The changes of a block are all made from the same old values. A row that most of the block uses
/// would overshoot by their sum, so it takes at most this many steps' worth: see `Crowding`.
constexpr int most_contexts_per_row = 16;
constexpr int most_bags_per_row = 8;

/// The windows numbered `first`, `first + gap`, and so on.
struct StepWindows {
  Index first;
  Index gap;
  int count;

  Index operator[](int w) const { return first + w * gap; }
};

/// The steps are made ahead, so that their rows can be prefetched.
struct Plan {
  Windows windows;
  /// CBOW: a context is one example, its mean. Else each of its words is one.
  bool averages = false;
  int windows_per_step = 1;
  int windows_per_block = most_windows_per_block;

  /// Step i scores its contexts against the output rows from `rows[starts[i]]` up to
  /// `rows[starts[i + 1]]`: each of its windows' centres, and then the negative samples.
  std::vector<Index> starts{0};
  std::vector<Id> rows{};

  /// In hierarchical softmax the rows are a path instead, and these are its turns, +1 or -1.
  std::vector<float> turns{};

  /// With subwords, a token is the number of one of these bags of input rows, and else a row
  /// itself.
  std::optional<nn::Entries> bags{};

  /// Gradient clipping. With g[r][j] the step size between hidden row r and output row j, a step is
  /// scaled down until sqrt(Σ_j (Σ_r |g[r][j]|)²) is at most this.
  float longest_step = INFINITY;

  Index steps() const { return std::ssize(starts) - 1; }
  Index steps_per_block() const { return nn::divide_up(windows_per_block, windows_per_step); }
  Range rows_of(Index step) const { return {starts[step], starts[step + 1]}; }
  std::vector<Id>& input_rows() { return bags ? bags->columns : windows.tokens; }

  Range windows_of_block(Index block) const {
    return Range{0, std::ssize(windows.list)}.piece(block, windows_per_block);
  }

  Index steps_needed() const {
    const Index count = std::ssize(windows.list);
    if (!averages) return nn::divide_up(count, windows_per_step);
    return count / windows_per_block * steps_per_block() +
           std::min<Index>(count % windows_per_block, steps_per_block());
  }

  StepWindows windows_of(Index step) const {
    if (!averages) {
      const Range own = Range{0, std::ssize(windows.list)}.piece(step, windows_per_step);
      return {own.first, 1, static_cast<int>(own.size())};
    }
    const Index gap = steps_per_block();
    const Range block = windows_of_block(step / gap);
    const Index first = block.first + step % gap;
    return {first, gap, static_cast<int>(nn::divide_up(block.last - first, gap))};
  }
};

}  // namespace models
