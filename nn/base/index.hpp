// The integer types of counts and ids, and lists of them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

namespace nn {

/// Every count and offset: signed, and 64 bits wide. It is the type of `std::ssize`, which on macOS
/// is not `std::int64_t`.
using Index = std::ptrdiff_t;
static_assert(sizeof(Index) == 8, "Wordloom needs a 64-bit system");

/// A row of a table, such as a word of a vocabulary. Narrow, because there are so many of them.
using Id = std::int32_t;
constexpr Id largest_id = INT32_MAX;

constexpr Index divide_up(Index count, Index size) { return (count + size - 1) / size; }

/// `count` numbers that count up from `first`.
template <class T = Index>
std::vector<T> in_order(Index count, Index first = 0) {
  std::vector<T> numbers(count);
  std::iota(numbers.begin(), numbers.end(), static_cast<T>(first));
  return numbers;
}

/// Up to `count` of the ids, those that `score` puts highest first. Of equals, the lower id wins.
template <class T>
std::vector<T> top_ids(std::vector<T> ids, Index count, const auto& score) {
  const auto end = ids.begin() + std::min(count, std::ssize(ids));
  std::ranges::partial_sort(ids, end, {}, [&](T id) { return std::pair(-score(id), id); });
  return {ids.begin(), end};
}

}  // namespace nn
