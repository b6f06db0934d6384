// All that comes before a model is built: reading the corpus, and resolving the config for it.
#pragma once

#include "models/evaluate/evaluation_sets.hpp"
#include "models/evaluate/sessions.hpp"
#include "models/train/warm_start.hpp"
#include "models/training.hpp"

namespace models {

struct Preparation {
  Config config{};  ///< Resolved.
  std::optional<Analogies> analogies{};
  std::optional<WordPairs> pairs{};
  std::optional<Sessions> sessions{};
  std::optional<WarmStart> start{};
  std::optional<Corpus> corpus{};
};

Preparation prepare(const Config& given, const TrainingOptions& options);

/// Tells the options' `on_setup` the tokens so far, and throws Cancelled if it says so.
void poll(const TrainingOptions& options, Index tokens);

}  // namespace models
