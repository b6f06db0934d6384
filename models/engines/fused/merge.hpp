// The rule by which lanes' changes become one.
#pragma once

#include <span>

#include "nn/base/index.hpp"

namespace models {

/// Folds into `row` the changes that several lanes made to their copies of it. The rows are padded.
void merge_row(float* row, std::span<const float* const> copies, nn::Index stride);

}  // namespace models
