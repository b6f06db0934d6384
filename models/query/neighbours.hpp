// Questions about meaning, answered by cosine similarity. The rules are gensim's.
#pragma once

#include <limits>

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

/// The same for each of some rows, which lie one after another, and a vector of length 1.
void cosines(std::span<const float> rows, std::span<const float> unit, float* out);

/// Σ weight · row / Σ |weight|, with weights of 1 if there are none. `as_units` first scales each
/// word's row to length 1, but no query row.
std::vector<float> weighted_mean(const WordVectors& vectors, std::span<const nn::Index> rows,
                                 std::span<const float> weights = {}, bool as_units = false);

/// Writes a vector at length 1. Zeros stay zeros.
void to_unit(std::span<const float> values, float* out);

/// A copy of some rows, each at length 1.
std::vector<float> unit_rows(const WordVectors& vectors, std::span<const nn::Index> rows);

/// Up to `count` other words, the most similar first. Of equals, the earlier row comes first.
std::vector<Neighbour> nearest(const WordVectors& vectors, nn::Index row, nn::Index count);

/// The same for a sum of words, each scaled to length 1. The words themselves are left out.
std::vector<Neighbour> nearest(const WordVectors& vectors, std::span<const Term> terms,
                               nn::Index count, Combination combination = Combination::add);

using Query = std::vector<Term>;

struct SearchOptions {
  Combination combination = Combination::add;
  /// For each row, the first row that counts as the same word. A query leaves all of those out.
  std::span<const nn::Index> same_as{};
  /// Only the first `limit` rows may answer; or, if there are any, only those `among`, which
  /// ascend.
  nn::Index limit = std::numeric_limits<nn::Index>::max();
  std::span<const nn::Index> among{};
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
