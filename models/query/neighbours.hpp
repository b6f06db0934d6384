// Questions about meaning, answered by cosine similarity. The rules are gensim's.
#pragma once

#include "models/model/word_vectors.hpp"

namespace models {

struct Neighbour {
  nn::Index row;
  float similarity;
};

/// A word in a sum such as king - man + woman.
struct Term {
  nn::Index row;
  bool subtracted = false;
};

/// How a sum of words scores a candidate: 3CosAdd or 3CosMul (Levy and Goldberg, 2014).
enum class Combination { add, multiply };

/// The cosine of the angle between two vectors, or 0 if either is all zeros.
float cosine(std::span<const float> a, std::span<const float> b);

/// The factor that gives a vector length 1, or 0 if it is all zeros.
double unit_scale(std::span<const float> values);

/// A copy of some rows, each scaled by its `unit_scale`.
std::vector<float> unit_rows(const WordVectors& vectors, std::span<const nn::Index> rows);

/// Up to `count` other words, the most similar first. Of equals, the earlier row comes first.
std::vector<Neighbour> nearest(const WordVectors& vectors, nn::Index row, nn::Index count);

/// The same for a sum of words, each scaled to length 1. The words themselves are left out.
std::vector<Neighbour> nearest(const WordVectors& vectors, std::span<const Term> terms,
                               nn::Index count, Combination combination = Combination::add);

using Query = std::vector<Term>;

/// Every row's `unit_scale`.
std::vector<double> unit_scales(const WordVectors& vectors);

struct SearchOptions {
  Combination combination = Combination::add;
  /// For each row, the first row that counts as the same word. A query leaves all of those out.
  std::span<const nn::Index> same_as{};
  std::span<const double>
      scales{};  ///< Kept from `unit_scales`, which takes longer than one query.
};

/// The same for many queries, at the speed of a matrix product.
std::vector<std::vector<Neighbour>> nearest_to_each(const WordVectors& vectors,
                                                    std::span<const Query> queries, nn::Index count,
                                                    SearchOptions options = {});

/// The cosine between the mean vectors of two lists of words.
float similarity(const WordVectors& vectors, std::span<const nn::Index> a,
                 std::span<const nn::Index> b);

/// Each word's cosine to the mean direction of them all. The odd one out comes first.
std::vector<Neighbour> rank_by_fit(const WordVectors& vectors, std::span<const nn::Index> rows);

}  // namespace models
