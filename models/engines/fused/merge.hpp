// The rule by which changes that were made apart become one. Workers and processes both use it.
//
// If k copies of a row each changed a little, one thread would have made the sum of the changes. If
// each was trained a lot, all made the same correction, and the sum overshoots k times. A row is
// usually both at once, in different directions. So a share of the sum is held back, and given out
// over the next merges: an overshoot is corrected before most of it arrives, and nothing else is
// lost. This is Nesterov's momentum, as in Chen and Huo's block-wise model-update filtering (2016).
#pragma once

#include <cstdint>
#include <span>

#include "nn/base/index.hpp"

namespace models {

/// All rows are padded. Sets `sum` to the sum of the copies' changes from `row`, and returns the
/// share to hold back.
float sum_changes(const float* row, std::span<const float* const> copies, float rate, float* sum,
                  nn::Index stride);

/// row += sum + momentum - next, and momentum = next, where next = share · (momentum + share ·
/// sum).
void apply_change(float* row, float* momentum, const float* sum, float share, nn::Index stride);

/// A change as it travels between processes: a byte for each value, in steps of the returned size.
/// Changes are far noisier than that rounding. `change` is padded, and `bytes` need not be.
float to_bytes(const float* change, std::int8_t* bytes, nn::Index width);
void from_bytes(const std::int8_t* bytes, float step, float* change, nn::Index width);

}  // namespace models
