// The functions of product.hpp for sparse matrices.
#include <algorithm>
#include <array>
#include <numeric>

#include "nn/cpu/kernels.hpp"
#include "nn/cpu/parallel.hpp"
#include "nn/cpu/product.hpp"

namespace nn {

namespace {

// With a known width, a narrow row's sums stay in registers.
template <Index width>
void pick_narrow_rows(const Entries& a, const float* table, float* out, const float* bias) {
  parallel_ranges(std::ssize(a.starts) - 1, width, [&](Index first, Index last) {
    for (Index r = first; r < last; ++r) {
      std::array<float, width> sums{};
      if (bias) std::copy_n(bias, width, sums.begin());
      for (Index i = a.starts[r]; i < a.starts[r + 1]; ++i) {
        for (Index j = 0; j < width; ++j) sums[j] += a.weights[i] * table[a.columns[i] * width + j];
      }
      std::ranges::copy(sums, out + r * width);
    }
  });
}

}  // namespace

void pick_rows(const Entries& a, const MatrixView& b, float* out, const float* bias) {
  const Index width = b.columns;
  constexpr std::array narrow{pick_narrow_rows<2>, pick_narrow_rows<3>, pick_narrow_rows<4>};
  if (width >= 2 && width <= 4) return narrow[width - 2](a, b.data, out, bias);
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
    Id row;
    float weight;
  };
  std::vector<Entry> entries(a.columns.size());
  for (Id r = 0; r + 1 < std::ssize(a.starts); ++r) {
    for (Index i = a.starts[r]; i < a.starts[r + 1]; ++i)
      entries[i] = {a.columns[i], r, a.weights[i]};
  }
  // A radix sort: stable, and several times faster than comparing. Many entries are worth larger
  // digits, and so fewer passes.
  const int digit_bits = entries.size() < 1000 ? 8 : 11;
  const Id mask = (1 << digit_bits) - 1;
  std::vector<Entry> sorted(entries.size());
  for (int shift = 0; (columns - 1) >> shift > 0; shift += digit_bits) {
    std::vector<std::uint32_t> next(mask + 2);
    for (const Entry& entry : entries) ++next[(entry.column >> shift & mask) + 1];
    std::partial_sum(next.begin(), next.end(), next.begin());
    for (const Entry& entry : entries) sorted[next[entry.column >> shift & mask]++] = entry;
    entries.swap(sorted);
  }

  // Each entry is written, and only a new column moves on, since a branch would be mispredicted.
  const std::size_t count = entries.size();
  std::vector<Id> used(count);
  Entries transposed{std::vector<Index>(count + 1), std::vector<Id>(count),
                     std::vector<float>(count)};
  std::size_t found = 0;
  for (std::size_t i = 0; i < count; ++i) {
    found += i == 0 || entries[i].column != entries[i - 1].column ? 1 : 0;
    used[found - 1] = entries[i].column;
    transposed.starts[found] = static_cast<Index>(i + 1);
    transposed.columns[i] = entries[i].row;
    transposed.weights[i] = entries[i].weight;
  }
  used.resize(found);
  transposed.starts.resize(found + 1);
  return {std::move(used), std::move(transposed)};
}

}  // namespace nn
