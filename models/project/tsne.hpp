// A flat map of many words, on which neighbours stay together.
//
// Principal components keep the large distances, and so pile up the small ones. t-SNE (van der
// Maaten and Hinton, 2008) does the opposite: each word pulls on its nearest, and pushes all others
// away.
#pragma once

#include "models/model/word_vectors.hpp"

namespace models {

struct TsneMap {
  std::vector<float> places;  ///< Each word's x and y. Only what lies near means anything.
  /// Each word's cluster, a group of words that are mostly each other's neighbours. They are
  /// numbered from 0, in the order of their first words.
  std::vector<nn::Index> clusters{};
  /// All words, in the order in which they deserve a label: each cluster's most typical before any
  /// second.
  std::vector<nn::Index> order{};
};

/// The work grows with the square of the words. The same seed gives the same map at any thread
/// count.
TsneMap tsne_map(const WordVectors& vectors, nn::Index seed);

}  // namespace models
