// The functions of product.hpp for sparse matrices.
#include <algorithm>
#include <array>
#include <numeric>

#include "nn/cpu/kernels.hpp"
#include "nn/cpu/parallel.hpp"
#include "nn/cpu/product.hpp"

namespace nn {

void pick_rows(const Entries& a, const MatrixView& b, float* out, const float* bias) {
  const Index width = b.columns;
  const bool is_large = b.rows * width > (1 << 18);
  parallel_ranges(std::ssize(a.starts) - 1, width, [&](Index first, Index last) {
    for (Index r = first; r < last; ++r) {
      float* to = out + r * width;
      for (Index j = 0; j < width; ++j) to[j] = bias ? bias[j] : 0;
      for (Index i = a.starts[r]; i < a.starts[r + 1]; ++i) {
        const float* from = b.data + a.columns[i] * width;
        const float weight = a.weights[i];
        // A large table is not in the cache, so a later pick is sent for now.
        if (is_large)
          kernels::prefetch(b.data + a.columns[std::min(i + 8, a.starts.back() - 1)] * width,
                            width);
        for (Index j = 0; j < width; ++j) to[j] += weight * from[j];
      }
    }
  });
}

std::pair<std::vector<Id>, Entries> transpose_entries(const Entries& a, Index columns) {
  struct Entry {
    Id column;
    float weight;
    Index row;
  };
  std::vector<Entry> entries;
  entries.reserve(a.columns.size());
  for (Index r = 0; r + 1 < std::ssize(a.starts); ++r) {
    for (Index i = a.starts[r]; i < a.starts[r + 1]; ++i)
      entries.push_back({a.columns[i], a.weights[i], r});
  }
  // A radix sort, a byte at a time: stable, and several times faster than comparing.
  std::vector<Entry> sorted(entries.size());
  for (int shift = 0; (columns - 1) >> shift > 0; shift += 8) {
    std::array<Index, 257> next{};
    for (const Entry& entry : entries) ++next[(entry.column >> shift & 255) + 1];
    std::partial_sum(next.begin(), next.end(), next.begin());
    for (const Entry& entry : entries) sorted[next[entry.column >> shift & 255]++] = entry;
    entries.swap(sorted);
  }

  std::vector<Id> used;
  Entries transposed;
  used.reserve(entries.size());
  transposed.starts.reserve(entries.size() + 1);
  transposed.columns.reserve(entries.size());
  transposed.weights.reserve(entries.size());
  for (std::size_t i = 0; i < entries.size(); ++i) {
    transposed.add(static_cast<Id>(entries[i].row), entries[i].weight);
    if (i + 1 < entries.size() && entries[i + 1].column == entries[i].column) continue;
    used.push_back(entries[i].column);
    transposed.end_row();
  }
  return {std::move(used), std::move(transposed)};
}

}  // namespace nn
