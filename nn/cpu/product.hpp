// The matrix product, on the widest vector instructions that the processor has and on all cores.
#pragma once

#include "nn/base/entries.hpp"

namespace nn {

/// A matrix in someone else's memory.
struct MatrixView {
  const float* data;
  Index rows;
  Index columns;
  Index row_step = columns;
  Index column_step = 1;

  MatrixView transposed() const { return {data, columns, rows, column_step, row_step}; }
};

/// Writes a·b to `out`, row by row, adding `bias` to every row if there is one. Each element is
/// summed in the same order at any thread count.
void multiply(const MatrixView& a, const MatrixView& b, float* out, const float* bias = nullptr);

/// The same for a sparse `a`, reading only the rows of `b` that it picks.
void pick_rows(const Entries& a, const MatrixView& b, float* out, const float* bias = nullptr);

/// The columns of `a` that hold something, ascending, and each of them as a row.
std::pair<std::vector<Id>, Entries> transpose_entries(const Entries& a, Index columns);

}  // namespace nn
