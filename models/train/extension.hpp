// Teaching an old model a new text without losing what it knew.
#pragma once

#include "models/engines/engine.hpp"
#include "models/model/word_vectors.hpp"

namespace models {

/// Rates at which each word moves about as far as its evidence is new. The first `uncounted_words`
/// of the vocabulary came from vectors without counts.
RateScales rates_by_evidence(const Task& task, Index uncounted_words);

/// The mean of a table's first rows, and their typical length, with more weight on those in use.
struct RowSummary {
  RowSummary(const nn::Tensor& table, Index rows, const Corpus& corpus);

  std::vector<float> mean;
  double length = 0;
};

/// Makes output rows for input rows that came without any, so that each word is expected among
/// words like itself. A small text alone would say too little about them.
void guess_output_rows(const Task& task, const Network& network, Index rows,
                       const RowSummary& inputs, double self_score);

/// Makes bags of rows that add up to the vectors now in the table's rows for the `old` words, and
/// gives the n-grams their rate_scales. An n-gram is as slow as the slowest word that it is in.
void spread_over_ngrams(const Subwords& subwords, const WordVectors& old, const nn::Variable& table,
                        std::vector<float>& rate_scales);

/// Keeps the old vectors, to say afterwards how far they moved.
class OldVectors {
 public:
  OldVectors(const WordVectors& vectors, const Corpus& corpus);

  /// Gives each word that the corpus lacks its old vector, bit for bit. A sum of rows would round.
  void restore_absent(nn::Tensor& now) const;

  std::vector<Measure> movement(const WordVectors& now) const;

 private:
  WordVectors old_;
  std::vector<Index> rows_;
  std::vector<Index> absent_;
};

}  // namespace models
