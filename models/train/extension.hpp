// Teaching an old model a new text without losing what it knew.
#pragma once

#include "models/engines/engine.hpp"
#include "models/model/trained_model.hpp"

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
                       const RowSummary& inputs);

/// The old words' own rows hold the sums that their bags should have: this fills the bags so that
/// they do. Each n-gram gets the lowest rate of the old words that have it, so that it cannot move
/// one faster than that word itself may.
void spread_over_ngrams(const Bags& bags, const TrainedModel& old, const Network& network,
                        std::vector<float>& rate_scales);

}  // namespace models
