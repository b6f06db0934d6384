// A matrix that is mostly zeros.
#pragma once

#include <utility>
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
    const auto [first, last] = std::pair(other.starts[row], other.starts[row + 1]);
    weights.insert(weights.end(), other.weights.begin() + first, other.weights.begin() + last);
    columns.insert(columns.end(), other.columns.begin() + first, other.columns.begin() + last);
    for (Index i = 1; i <= last - first && shift != 0; ++i)
      columns.end()[-i] += static_cast<Id>(shift);
  }
  void end_row() { starts.push_back(std::ssize(columns)); }
};

}  // namespace nn
