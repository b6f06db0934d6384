// The integer types of counts and ids.
#pragma once

#include <cstdint>

namespace nn {

/// Every count and offset: signed, and 64 bits wide.
using Index = std::int64_t;

/// A row of a table, such as a word of a vocabulary. Narrow, because there are so many of them.
using Id = std::int32_t;
constexpr Id largest_id = INT32_MAX;

constexpr Index divide_up(Index count, Index size) { return (count + size - 1) / size; }

}  // namespace nn
