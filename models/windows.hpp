// The one window generator, for both engines.
#pragma once

#include <span>
#include <vector>

#include "models/config.hpp"
#include "models/text/corpus.hpp"
#include "nn/random.hpp"

namespace models {

/// A stretch of the corpus's entries, from `first` up to `last`.
struct Range {
  Index first = 0;
  Index last = 0;

  Index size() const { return last - first; }

  /// The stretch numbered `index` when this one is cut into lengths of `length`.
  Range piece(Index index, Index length) const {
    return {std::min(first + index * length, last), std::min(first + (index + 1) * length, last)};
  }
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
  /// Follows a resolved config's window and subsampling. Without them the radius is 2, and all
  /// tokens are kept.
  WindowGenerator(const Corpus& corpus, const Config& config);

  /// The windows whose centres lie in `range`. Contexts reach past its ends, though never past a
  /// sentence's, and what is random depends on the position alone. So however the corpus is cut
  /// up, each token is a centre once an epoch, with the same context.
  Windows windows(Range range, Index epoch) const;

  Index radius() const { return radius_; }

  /// Whether one epoch's windows differ from another's.
  bool varies() const { return shrinks_ || !keep_below_.empty(); }

 private:
  bool keeps(Id id, std::uint64_t bits) const;
  std::vector<Id> beyond(Index position, int direction, const nn::Random& random) const;

  const Corpus* corpus_;
  Index radius_;
  bool shrinks_;
  std::vector<std::uint32_t> keep_below_;
  nn::Random random_;
};

}  // namespace models
