// Two trainings give unrelated axes. Orthogonal Procrustes turns one set of vectors onto the other.
#pragma once

#include "models/model/word_vectors.hpp"

namespace models {

constexpr nn::Index most_aligned_dimensions = 4096;  ///< The work is cubic in them.

/// Rows that should mean the same in two sets of vectors.
struct Match {
  nn::Index source;
  nn::Index target;
  float similarity = 0;  ///< Their cosine once aligned.
};

/// The words that both have.
std::vector<Match> shared_words(const WordVectors& source, const WordVectors& target);

struct Alignment {
  WordVectors rotated;  ///< All of the source, with its lengths and angles unchanged.
  std::vector<Match>
      matches;  ///< The least similar first. drift.hpp tells which of them are more than noise.
};

/// Finds the rotation or reflection that gives the matches the greatest sum of cosines.
Alignment align(const WordVectors& source, const WordVectors& target, std::vector<Match> matches);

}  // namespace models
