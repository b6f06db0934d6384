// A matrix that is mostly zeros.
#pragma once

#include <vector>

#include "nn/base/index.hpp"

namespace nn {

/// Sparse storage for one-hots, and for their sums and joins: row r holds `weights[i]` in
/// `columns[i]` for i from `starts[r]` up to `starts[r + 1]`. Repeated columns add.
struct Entries {
  std::vector<Index> starts{0};
  std::vector<Id> columns{};
  std::vector<float> weights{};

  void add(Id column, float weight) {
    columns.push_back(column);
    weights.push_back(weight);
  }
  /// Adds a row of another matrix to the present one, `shift` columns further on.
  void add_row(const Entries& other, Index row, Index shift = 0) {
    for (Index i = other.starts[row]; i < other.starts[row + 1]; ++i)
      add(static_cast<Id>(other.columns[i] + shift), other.weights[i]);
  }
  void end_row() { starts.push_back(std::ssize(columns)); }
};

}  // namespace nn
