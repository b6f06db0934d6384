// All that stood between a model's text and its tokens, so that queries can go the same way.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "models/text/options.hpp"

namespace models {

/// The pairs that one pass joins.
using Phrases = std::set<std::pair<std::string, std::string>>;

struct Pipeline {
  TokenizerOptions tokenizer{};
  TextUnit unit = TextUnit::line;
  std::vector<std::string> stop_words{};  ///< As `stop_tokens` gives them.
  std::vector<Phrases> phrases{};         ///< For each pass.
};

/// Sends short texts through a pipeline.
class Analyzer {
 public:
  explicit Analyzer(Pipeline pipeline);

  /// The tokens of a line, before any are found to be rare.
  std::vector<std::string> tokens(std::string_view text) const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

}  // namespace models
