// One process's copy of a table, in a run over several.
//
// Each process trains its own copy, and now and then their changes are merged. What makes a copy
// stale is use, so a frequent word's row is merged often and a rare word's seldom.
#pragma once

#include <string>
#include <vector>

#include "models/engines/cluster.hpp"
#include "models/engines/fused/kernel.hpp"
#include "nn/core/variable.hpp"

namespace models {

class Replica {
 public:
  /// Row r is merged in every round whose number is a multiple of `periods[r]`, a power of two; or
  /// never, if that is 0. `weight` and `momentum`, which is padded, keep the values and the changes
  /// held back as they were when all rows were last merged.
  Replica(nn::Variable weight, nn::Tensor& momentum, const std::vector<Index>& periods,
          Cluster cluster);

  /// Merges the rows of `table` that are due, to the same values in every process, which all call
  /// this together. In round 0 all are due.
  void merge(ScaledTable table, Index round, float rate);

  double bytes_sent() const { return bytes_sent_; }

 private:
  void sum_incoming(ScaledTable table, Range rows, float rate);
  std::string_view message(Range rows) const;
  void send(const std::vector<std::string_view>& messages);

  nn::Variable weight_;
  nn::Tensor& momentum_;
  Cluster cluster_;
  Index width_;
  Index stride_;
  Index cells_;                 // The bytes of a row in a message.
  std::vector<Id> rows_;        // By period, so that those due in a round are the first few.
  std::vector<Index> periods_;  // Of `rows_`.

  // The same as `weight_` and `momentum_`, but up to date, for the rows that are merged in between.
  Index frequent_rows_ = 0;
  std::vector<float> frequent_values_;
  std::vector<float> frequent_momentum_;

  // Kept from round to round, because fresh memory costs more than the exchange.
  std::string outgoing_;
  std::vector<std::string> incoming_;
  double bytes_sent_ = 0;
};

}  // namespace models
