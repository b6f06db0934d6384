// How a language model stands against models made of counts.
#pragma once

#include "models/types/registry.hpp"

namespace models {

/// The perplexity of the held-out words under the network, a unigram model, and an n-gram model
/// that sees no more than `context` earlier words; and the share of the unknown word.
std::vector<Measure> perplexities(const Task& task, Index context, Range held_out,
                                  const nn::History& history);

}  // namespace models
