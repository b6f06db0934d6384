#include "nn/cpu/product.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "nn/cpu/parallel.hpp"
#include "nn/cpu/simd.hpp"
#include "nn/cpu/strided.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "nn/cpu/product.cpp"
#include <hwy/foreach_target.h>

#include "nn/cpu/vector_math.hpp"

HWY_BEFORE_NAMESPACE();
namespace nn::HWY_NAMESPACE {
namespace {

// A block of the result stays in registers: 24 of 32 with AVX-512, else 12 of 16.
constexpr Index block_rows = 6;
constexpr Index block_vectors = lanes == 16 ? 4 : 2;
constexpr Index panel_width = block_vectors * lanes;
constexpr Index longest_pass = 320;  // With a tile's width, sized for the level 2 cache.

// Where a block's sums start: at nothing, at the bias (step 0), or at the last pass's result.
struct Start {
  const float* data;
  Index row_step;
};

template <Index vectors>
void multiply_block(const MatrixView& a, const float* panel, Index width, Start start, float* out,
                    Index out_step) {
  const float* rows[block_rows];
  Vector sums[block_rows][vectors];
#pragma GCC unroll 6
  for (Index r = 0; r < block_rows; ++r) {
    const Index row = std::min(r, a.rows - 1);  // A short block repeats its last row.
    rows[r] = a.data + row * a.row_step;
#pragma GCC unroll 4
    for (Index v = 0; v < vectors; ++v) {
      sums[r][v] = start.data == nullptr
                       ? splat(0)
                       : load(start.data + row * start.row_step + v * lanes, width - v * lanes);
    }
  }
  for (Index k = 0; k < a.columns; ++k, panel += vectors * lanes) {
    Vector right[vectors];
#pragma GCC unroll 4
    for (Index v = 0; v < vectors; ++v) right[v] = load(panel + v * lanes);
#pragma GCC unroll 6
    for (Index r = 0; r < block_rows; ++r) {
      const Vector left = splat(rows[r][k * a.column_step]);
#pragma GCC unroll 4
      for (Index v = 0; v < vectors; ++v) sums[r][v] = hn::MulAdd(left, right[v], sums[r][v]);
    }
  }
#pragma GCC unroll 6
  for (Index r = 0; r < block_rows; ++r) {
    if (r >= a.rows) continue;
#pragma GCC unroll 4
    for (Index v = 0; v < vectors; ++v) {
      store(sums[r][v], out + r * out_step + v * lanes, width - v * lanes);
    }
  }
}

// Copies b into panels that multiply_block reads from start to end, padded to whole vectors.
void pack(const MatrixView& b, float* panels) {
  for (Index first = 0; first < b.columns; first += panel_width) {
    const Index width = std::min(panel_width, b.columns - first);
    const Index padded = divide_up(width, lanes) * lanes;
    const float* from = b.data + first * b.column_step;
    float* to = panels + first * b.rows;
    if (b.column_step == 1) {
      for (Index k = 0; k < b.rows; ++k) {
        for (Index j = 0; j < width; j += lanes) {
          store(load(from + k * b.row_step + j, width - j), to + k * padded + j);
        }
      }
    } else {
      for (Index k = 0; k < b.rows; ++k) store(splat(0), to + (k + 1) * padded - lanes);
      for (Index strip = 0; strip < b.rows; strip += 64) {
        for (Index j = 0; j < width; ++j) {
          for (Index k = strip; k < std::min(strip + 64, b.rows); ++k) {
            to[k * padded + j] = from[k * b.row_step + j * b.column_step];
          }
        }
      }
    }
  }
}

// A panel of one column would leave most lanes empty, so here they run along the rows.
void multiply_column(const MatrixView& a, const float* column, float* out, Index out_step,
                     float bias) {
  constexpr Index together = 4;
  // The last vector of a row ends with the row, so the column is 0 where it overlaps the one
  // before.
  const Index last = a.columns - lanes;
  const Vector tail =
      hn::IfThenZeroElse(hn::FirstN(tag, -a.columns & (lanes - 1)), load(column + last));
  // Rows from different parts of the matrix are fetched from memory side by side.
  const Index part = divide_up(a.rows, together);
  for (Index i = 0; i < part; ++i) {
    Index rows[together];
    Vector sums[together];
    for (Index r = 0; r < together; ++r) {
      rows[r] = std::min(i + r * part, a.rows - 1);
      sums[r] = hn::Mul(load(a.data + rows[r] * a.row_step + last), tail);
    }
    for (Index k = 0; k < last; k += lanes) {
      for (Index r = 0; r < together; ++r)
        sums[r] = hn::MulAdd(load(a.data + rows[r] * a.row_step + k), load(column + k), sums[r]);
    }
    for (Index r = 0; r < together; ++r) out[rows[r] * out_step] = lane_sum(sums[r]) + bias;
  }
}

}  // namespace

void multiply_tile(const MatrixView& a, const MatrixView& b, float* out, Index out_step,
                   const float* bias) {
  if (b.columns == 1 && b.row_step == 1 && a.column_step == 1 && a.columns >= lanes)
    return multiply_column(a, b.data, out, out_step, bias ? *bias : 0);
  constexpr decltype(&multiply_block<1>) by_vectors[] = {
      multiply_block<1>, multiply_block<2>, multiply_block<std::min<Index>(3, block_vectors)>,
      multiply_block<block_vectors>};
  const Index pass = divide_up(a.columns, divide_up(a.columns, longest_pass));
  thread_local std::vector<float> memory;
  memory.resize(std::max<Index>(std::ssize(memory), pass * (b.columns + lanes) + lanes));
  float* panels = memory.data() + (-reinterpret_cast<std::uintptr_t>(memory.data()) / 4) % lanes;

  for (Index k = 0; k < a.columns; k += pass) {
    const Index depth = std::min(pass, a.columns - k);
    pack({b.data + k * b.row_step, depth, b.columns, b.row_step, b.column_step}, panels);
    for (Index i = 0; i < a.rows; i += block_rows) {
      const MatrixView rows{a.data + i * a.row_step + k * a.column_step,
                            std::min(block_rows, a.rows - i), depth, a.row_step, a.column_step};
      for (Index j = 0; j < b.columns; j += panel_width) {
        const Index width = std::min(panel_width, b.columns - j);
        float* block = out + i * out_step + j;
        const Start start = k > 0 ? Start{block, out_step} : Start{bias ? bias + j : nullptr, 0};
        by_vectors[(width - 1) / lanes](rows, panels + j * depth, width, start, block, out_step);
      }
    }
  }
}

}  // namespace nn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nn {

HWY_EXPORT(multiply_tile);

void multiply(const MatrixView& a, const MatrixView& b, float* out, const float* bias) {
  if (a.rows == 0 || b.columns == 0) return;
  if (a.columns == 0) {
    for (Index i = 0; i < a.rows * b.columns; ++i) out[i] = bias ? bias[i % b.columns] : 0;
    return;
  }
  // Packing a transposed matrix is slow. So if a is small, a·b is found as (bᵀ·aᵀ)ᵀ.
  if (b.column_step != 1 && bias == nullptr && a.rows >= 16 && a.rows <= 64 &&
      2 * a.rows <= b.columns) {
    std::vector<float> turned(a.rows * b.columns);
    multiply(b.transposed(), a.transposed(), turned.data());
    return copy_strided(turned.data(), std::array{a.rows, b.columns}, std::array{Index{1}, a.rows},
                        out);
  }
  constexpr Index widest_tile = 320;
  const bool small = a.rows * a.columns * b.columns < (1 << 20);
  if (small && b.columns <= widest_tile) {
    return HWY_DYNAMIC_DISPATCH(multiply_tile)(a, b, out, b.columns, bias);
  }
  // Every tile packs its part of b, so rows are split only as far as the threads need.
  const Index across = divide_up(b.columns, widest_tile);
  const Index tile_columns = divide_up(b.columns, 64 * across) * 64;
  const bool has_enough = across >= 4 * threads() || across % threads() == 0;
  const Index tile_rows = divide_up(a.rows, has_enough ? 1 : threads());
  parallel_for(across * divide_up(a.rows, tile_rows), [&](Index tile) {
    const Index i = tile / across * tile_rows;
    const Index j = tile % across * tile_columns;
    HWY_DYNAMIC_DISPATCH(multiply_tile)
    ({a.data + i * a.row_step, std::min(tile_rows, a.rows - i), a.columns, a.row_step,
      a.column_step},
     {b.data + j * b.column_step, b.rows, std::min(tile_columns, b.columns - j), b.row_step,
      b.column_step},
     out + i * b.columns + j, b.columns, bias ? bias + j : nullptr);
  });
}

}  // namespace nn
#endif
