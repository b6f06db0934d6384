// The one window generator, for both engines.
#pragma once

#include <span>
#include <vector>

#include "models/corpus/corpus.hpp"
#include "nn/core/random.hpp"

namespace models {

constexpr Index widest_window = 10'000;

/// With `whole_line`, a larger context is replaced by a sample of this size. Otherwise the work
/// would grow with the square of a line's length, and one step would push a row hundreds of times.
constexpr int largest_line_context = 32;

/// The same for items. A few large baskets would otherwise outweigh all the usual ones.
constexpr int largest_basket_context = 8;

struct WindowOptions {
  Index radius = 2;
  bool shrinks = false;     ///< Each window's radius is drawn from 1 to `radius`.
  bool whole_line = false;  ///< In place of `radius`.
  double subsample = 0;
  Index seed = 1;
};

/// A centre and its context, as positions in a list of tokens: `first` <= `centre` < `last`.
struct Window {
  int first;
  int centre;
  int last;
};

struct Windows {
  std::vector<Id> tokens;
  std::vector<Window> list;  ///< Only those with some context.
};

class WindowGenerator {
 public:
  WindowGenerator(const Corpus& corpus, const WindowOptions& options);

  /// The windows whose centres lie in `range`. Contexts reach past its ends, though never past a
  /// sentence's, and what is random depends on the position alone. So however the corpus is cut
  /// up, each token is a centre once an epoch, with the same context.
  Windows windows(Range range, Index epoch) const;

  /// No context has more than this on one side of its centre.
  Index radius() const { return samples_lines() ? sampled_context_ : radius_; }

  /// Whether some lines are too long for `whole_line` to take all of them.
  bool samples_lines() const { return sampled_context_ > 0; }

  /// The share of a word's occurrences that subsampling keeps.
  double share_kept(Id id) const { return static_cast<double>(keep_below(id)) / UINT32_MAX; }

  /// Whether one epoch's windows differ from another's.
  bool varies() const { return shrinks_ || samples_lines() || keep_below_.size() > 1; }

 private:
  std::uint32_t keep_below(Id id) const {
    return keep_below_[std::min<std::size_t>(id, keep_below_.size() - 1)];
  }
  bool keeps(Id id, std::uint64_t bits) const;
  std::vector<Id> beyond(Index position, int direction, const nn::Random& random) const;

  const Corpus* corpus_;
  Index radius_;
  bool shrinks_;
  int sampled_context_ = 0;
  std::vector<std::uint32_t> keep_below_{UINT32_MAX};  // The last is for all further words too.
  nn::Random random_;
};

}  // namespace models
