// Leaving out stop words, and stop entries of several tokens.
#pragma once

#include <deque>
#include <span>

#include "models/corpus/tally.hpp"
#include "models/text/tokenizer.hpp"

namespace models {

class StopFilter {
 public:
  /// Takes the result of `stop_tokens`, and adds its words to `words`, which must be empty.
  StopFilter(const std::vector<std::string>& entries, Tally& words, const TokenizerOptions& rules);

  /// Calls `visit(id, is_stopped)` for each id, in order. The last few may wait for the next call,
  /// until a negative id ends their sentence.
  void pass(std::span<const nn::Id> ids, const auto& visit) {
    for (const nn::Id id : ids) {
      if (sequences_.empty()) {
        visit(id, is_single(id));
        continue;
      }
      hold(id);
      for (; held_.size() > (id < 0 ? 0 : longest_ - 1); held_.pop_front())
        visit(held_.front().id, held_.front().is_stopped);
    }
  }

  /// The rest of a whole sentence.
  std::vector<nn::Id> kept(std::vector<nn::Id> ids) const;

 private:
  struct Held {
    nn::Id id;
    bool is_stopped;
  };

  // Stop words take the first ids, so that one look-up serves both purposes.
  bool is_single(nn::Id id) const { return id >= 0 && id < singles_; }
  void hold(nn::Id id);

  nn::Index singles_ = 0;
  std::vector<std::vector<nn::Id>> sequences_;
  nn::Index words_ = 0;
  std::size_t longest_ = 1;
  std::deque<Held> held_;
};

}  // namespace models
