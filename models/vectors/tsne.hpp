// A flat map of many words, on which neighbours stay together.
//
// Principal components keep the large distances, and so pile up the small ones. t-SNE (van der
// Maaten and Hinton, 2008) does the opposite: each word pulls on its nearest, and pushes all others
// away.
#pragma once

#include "models/vectors/word_vectors.hpp"

namespace models {

struct Islands {
  std::vector<float> places;  ///< Each word's x and y. Only what lies near means anything.
  /// Each word's island, a group of words that are mostly each other's neighbours. They are
  /// numbered from 0, in the order of their first words.
  std::vector<nn::Index> islands{};
  /// All words, in the order in which they deserve a label: each island's most typical before any
  /// second.
  std::vector<nn::Index> order{};
};

/// The work grows with the square of the words. The same seed gives the same map at any thread
/// count.
Islands lay_out_islands(const WordVectors& vectors, nn::Index seed);

}  // namespace models
