// Small matrix products on rows that lie anywhere in memory. Highway compiles this once for each
// instruction set, so it has Highway's toggling guard in place of #pragma once.
#if defined(MODELS_ROW_PRODUCTS) == defined(HWY_TARGET_TOGGLE)
#ifdef MODELS_ROW_PRODUCTS
#undef MODELS_ROW_PRODUCTS
#else
#define MODELS_ROW_PRODUCTS
#endif

#include "nn/cpu/buffer.hpp"
#include "nn/cpu/vector_math.hpp"

HWY_BEFORE_NAMESPACE();
namespace models::HWY_NAMESPACE {

using namespace nn::HWY_NAMESPACE;
using nn::Index;

constexpr int most_rows = 24;
constexpr int most_columns = 16;

/// A number for each pair of a hidden row and an output row. There are 8 or 16 columns.
struct Grid {
  float* operator[](int row) { return values + row * columns; }
  const float* operator[](int row) const { return values + row * columns; }

  int columns;
  alignas(64) float values[(most_rows + 1) * most_columns]{};
};

struct Rows {
  float* const* at;
  int count;
};

constexpr Index in_whole_vectors(Index width) { return nn::divide_up(width, lanes) * lanes; }

/// Rows to work in, each at the start of a cache line.
class ScratchRows {
 public:
  ScratchRows(Index count, Index stride)
      : memory_(nn::allocate_floats(count * stride + 16, true)),
        first_(memory_.get() + (-reinterpret_cast<std::uintptr_t>(memory_.get()) / 4) % 16),
        count_(count),
        stride_(stride) {}

  Index size() const { return count_; }
  float* operator[](Index row) const { return first_ + row * stride_; }

 private:
  nn::Buffer memory_;
  float* first_;
  Index count_;
  Index stride_;
};

HWY_INLINE void prefetch_row(const float* row, Index width) {
  for (Index d = 0; d < width; d += 16) __builtin_prefetch(row + d, 1);
}

/// Asks for a later step's rows a few cache lines at a time, between the parts of this step's work.
/// Asked for all at once, they would stall the processor until most had arrived.
class Prefetcher {
 public:
  explicit Prefetcher(Index stride) : stride_(stride) {}

  void add(const float* row) {
    if (count_ < capacity) rows_[count_++] = row;
  }

  HWY_INLINE void next() {
    if (done_ == count_) return;
    for (Index d = offset_; d < offset_ + 128; d += 16) {
      if (d < stride_) __builtin_prefetch(rows_[done_] + d, 1);
    }
    offset_ += 128;
    if (offset_ < stride_) return;
    offset_ = 0;
    ++done_;
  }

  HWY_INLINE void finish() {
    while (done_ < count_) next();
    done_ = count_ = 0;
  }

 private:
  static constexpr int capacity = 64;
  const float* rows_[capacity]{};
  int count_ = 0;
  int done_ = 0;
  Index offset_ = 0;
  Index stride_;
};

#if HWY_TARGET == HWY_SCALAR
HWY_INLINE void store_sums(const Vector (&sums)[4], float* to) {
  for (int i = 0; i < 4; ++i) to[i] = lane_sum(sums[i]);
}
#else
template <class PartTag>
HWY_INLINE void store_sum_of_blocks(PartTag part, hn::Vec<PartTag> blocks, float* to) {
  if constexpr (hn::MaxLanes(part) == 4) {
    hn::StoreU(blocks, part, to);
  } else {
    const hn::Half<PartTag> half;
    store_sum_of_blocks(half, hn::Add(hn::LowerHalf(half, blocks), hn::UpperHalf(half, blocks)),
                        to);
  }
}

// Adds up the lanes of four vectors together, which costs far less than each alone.
HWY_INLINE void store_sums(const Vector (&sums)[4], float* to) {
  const auto weave = [](Vector a, Vector b) HWY_ATTR {
    return hn::Add(hn::InterleaveLower(tag, a, b), hn::InterleaveUpper(tag, a, b));
  };
  store_sum_of_blocks(tag, weave(weave(sums[0], sums[2]), weave(sums[1], sums[3])), to);
}
#endif

HWY_INLINE void add_scaled(float* to, float factor, const float* from, Index width) {
  HWY_UNROLL(4)
  for (Index d = 0; d < width; d += lanes)
    store(hn::MulAdd(splat(factor), load(from + d), load(to + d)), to + d);
}

HWY_INLINE void set_scaled(float* to, float factor, const float* from, Index width) {
  for (Index d = 0; d < width; d += lanes) store(hn::Mul(splat(factor), load(from + d)), to + d);
}

/// to[r] = left[r] · right[r]. `to` is written to the next multiple of four.
HWY_INLINE void paired_dot_products(Rows left, float* const* right, float* to, Index width,
                                    Prefetcher& ahead) {
  for (int first = 0; first < left.count; first += 4) {
    ahead.next();
    Vector sums[4];
    for (int i = 0; i < 4; ++i) {
      const int r = std::min(first + i, left.count - 1);
      sums[i] = splat(0);
      for (Index d = 0; d < width; d += lanes)
        sums[i] = hn::MulAdd(load(left.at[r] + d), load(right[r] + d), sums[i]);
    }
    store_sums(sums, to + first);
  }
}

// A tile is as much of a product as the registers hold: so many rows of four vectors. AVX-512 has
// 32 registers, and AVX2 16.
constexpr int tile_rows = lanes == 16 ? 4 : 3;

template <int rows>
HWY_INLINE void dot_tile(float* const* left, float* const* right, float* to, int columns,
                         Index width) {
  Vector sums[rows][4];
  for (int i = 0; i < rows * 4; ++i) sums[i / 4][i % 4] = splat(0);
  for (Index d = 0; d < width; d += lanes) {
    Vector values[rows];
    for (int r = 0; r < rows; ++r) values[r] = load(left[r] + d);
    for (int j = 0; j < 4; ++j) {
      const Vector other = load(right[j] + d);
      for (int r = 0; r < rows; ++r) sums[r][j] = hn::MulAdd(values[r], other, sums[r][j]);
    }
  }
  for (int r = 0; r < rows; ++r) store_sums(sums[r], to + r * columns);
}

/// grid[r][j] = left[r] · right[j]. `right` is read to the next multiple of four rows.
HWY_INLINE void dot_products(Rows left, Rows right, Grid& grid, Index width, Prefetcher& ahead) {
  for (int r = 0; r < left.count; r += tile_rows) {
    for (int j = 0; j < right.count; j += 4) {
      ahead.next();
      const int rest = std::min(left.count - r, tile_rows);
      if (rest == 4)
        dot_tile<tile_rows>(left.at + r, right.at + j, &grid[r][j], grid.columns, width);
      if (rest == 3) dot_tile<3>(left.at + r, right.at + j, &grid[r][j], grid.columns, width);
      if (rest == 2) dot_tile<2>(left.at + r, right.at + j, &grid[r][j], grid.columns, width);
      if (rest == 1) dot_tile<1>(left.at + r, right.at + j, &grid[r][j], grid.columns, width);
    }
  }
}

template <bool transposed, int rows, int vectors>
HWY_INLINE void add_tile(float* const* targets, const Grid& grid, int first, Rows sources,
                         Index d) {
  Vector sums[rows][vectors];
  for (int i = 0; i < rows * vectors; ++i) sums[i / vectors][i % vectors] = splat(0);
  HWY_UNROLL(1)
  for (int s = 0; s < sources.count; ++s) {
    const float* const source = sources.at[s] + d;
    Vector factors[rows];
    for (int t = 0; t < rows; ++t)
      factors[t] = splat(transposed ? grid[s][first + t] : grid[first + t][s]);
    for (int v = 0; v < vectors; ++v) {
      const Vector values = load(source + v * lanes);
      for (int t = 0; t < rows; ++t) sums[t][v] = hn::MulAdd(factors[t], values, sums[t][v]);
    }
  }
  // Row by row, so that one that is listed twice gets both changes.
  for (int t = 0; t < rows; ++t) {
    float* const target = targets[first + t] + d;
    for (int v = 0; v < vectors; ++v)
      store(hn::Add(load(target + v * lanes), sums[t][v]), target + v * lanes);
  }
}

template <bool transposed, int rows>
HWY_INLINE void add_strip(float* const* targets, const Grid& grid, int first, Rows sources,
                          Index width, Prefetcher& ahead) {
  Index d = 0;
  while (d < width) {
    ahead.next();
    // Five are three and two, because a tile of one would wait for its own sums.
    const Index rest = (width - d) / lanes;
    const Index vectors = rest == 5 ? 3 : std::min<Index>(rest, 4);
    if (vectors == 4) add_tile<transposed, rows, 4>(targets, grid, first, sources, d);
    if (vectors == 3) add_tile<transposed, rows, 3>(targets, grid, first, sources, d);
    if (vectors == 2) add_tile<transposed, rows, 2>(targets, grid, first, sources, d);
    if (vectors == 1) add_tile<transposed, rows, 1>(targets, grid, first, sources, d);
    d += vectors * lanes;
  }
}

/// targets[t] += Σ grid[t][s] · sources[s], or with grid[s][t] if `transposed`.
template <bool transposed>
HWY_INLINE void add_product(Rows targets, const Grid& grid, Rows sources, Index width,
                            Prefetcher& ahead) {
  for (int t = 0; t < targets.count; t += tile_rows) {
    const int rest = std::min(targets.count - t, tile_rows);
    if (rest == 4) add_strip<transposed, tile_rows>(targets.at, grid, t, sources, width, ahead);
    if (rest == 3) add_strip<transposed, 3>(targets.at, grid, t, sources, width, ahead);
    if (rest == 2) add_strip<transposed, 2>(targets.at, grid, t, sources, width, ahead);
    if (rest == 1) add_strip<transposed, 1>(targets.at, grid, t, sources, width, ahead);
  }
}

}  // namespace models::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
