// The loops that a training step spends its time in, apart from the matrix product. Each runs on
// one thread, on the widest vector instructions that the processor has.
#pragma once

#include <array>
#include <span>

#include "nn/base/index.hpp"

namespace nn::kernels {

/// Asks for a row that will soon be needed to be brought into the cache. Unless it is inlined at
/// once, g++ sees a function without effects, and drops the call.
[[gnu::always_inline]] inline void prefetch(const float* row, Index width) {
  for (Index i = 0; i < width; i += 16) __builtin_prefetch(row + i);
}

/// For each row, its largest value and the sum of exp(value - largest).
void softmax_sums(const float* x, Index rows, Index width, float* largest, float* sums);

/// out = scale * exp(x - largest), with one `largest` and one `scale` for each row.
void scaled_exp(const float* x, Index rows, Index width, const float* largest, const float* scale,
                float* out);

void sigmoid(const float* x, Index count, float* out);

/// The dot product in double precision, where no square of a float overflows or vanishes.
double precise_dot(std::span<const float> a, std::span<const float> b);

/// The cosine of each row with a vector of length 1; or NaN, if a float cannot hold the square of
/// the row's length. Memory is so slow that finding that length costs nothing beside the product.
void cosines(const float* x, Index rows, Index width, const float* unit, float* out);

/// Whether no value is infinite or NaN.
bool all_finite(std::span<const float> values);

void argmax(const float* x, Index rows, Index width, Id* out);

/// The sum of `rows` rows of `width` values, which start `step` apart.
void add_rows(const float* x, Index rows, Index step, Index width, float* out);

/// For the point (x, y) and `count` others, each at the offset (dx, dy) from which it has the
/// closeness c = 1 / (1 + dx² + dy²): the sums of dx · c², of dy · c² and of c. That is t-SNE's
/// repulsion.
std::array<float, 3> repulsion(float x, float y, const float* xs, const float* ys, Index count);

struct AdamStep {
  float rate;  ///< With both bias corrections.
  float one_minus_beta_1;
  float one_minus_beta_2;
  float epsilon;
};

void adam(const AdamStep& step, Index count, const float* gradient, float* m, float* v,
          float* weight);

}  // namespace nn::kernels
