// Which words changed their meaning between two aligned sets of vectors.
//
// Two trainings on like texts never agree, and agree least on rare words. So a word is compared
// with others of its frequency, most of which did not change.
#pragma once

#include "models/project/align.hpp"

namespace models {

/// With fewer matches, nothing can be said about the noise.
constexpr nn::Index fewest_matches_for_drift = 50;

struct Drift {
  Match match;
  float usual_similarity;  ///< The median of words that are about as frequent.
  float excess;            ///< How far its distance is above theirs, in their standard deviations.
};

/// The matches that differ by more than noise explains, the clearest first.
std::vector<Drift> find_drift(const WordVectors& source, const WordVectors& target,
                              std::vector<Match> matches);

}  // namespace models
