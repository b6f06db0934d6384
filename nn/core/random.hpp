// Random numbers that are the same with every compiler and standard library.
#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>
#include <vector>

#include "nn/base/index.hpp"

namespace nn {

/// SplitMix64. A stream is named by its seed and a path of `fork`s, such as the epoch and then the
/// batch, so no result depends on which thread ran first and a resumed run has nothing to restore.
class Random {
 public:
  explicit Random(std::uint64_t seed = 0) : state_(mix(seed)) {}

  /// An independent stream. This one does not advance.
  Random fork(std::uint64_t name) const { return Random(at(name)); }

  /// 64 random bits for any position, in any order. This stream does not advance.
  std::uint64_t at(std::uint64_t position) const { return mix(~state_ + position * step); }

  std::uint64_t bits() { return mix(state_ += step); }

  /// Uniform on [0, 1).
  float uniform() { return static_cast<float>(bits() >> 40) * 0x1p-24F; }

  /// Uniform on 0 to `count` - 1.
  Index below(Index count) { return static_cast<Index>((__uint128_t{bits()} * count) >> 64); }

  float normal() {
    const float radius = std::sqrt(-2 * std::log(1 - uniform()));
    return radius * std::cos(2 * std::numbers::pi_v<float> * uniform());
  }

  /// 0 to `count` - 1 in a random order.
  std::vector<Index> permutation(Index count) {
    std::vector<Index> order = in_order(count);
    for (Index i = count - 1; i > 0; --i) std::swap(order[i], order[below(i + 1)]);
    return order;
  }

 private:
  static constexpr std::uint64_t step = 0x9e3779b97f4a7c15;

  static std::uint64_t mix(std::uint64_t x) {
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
    x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
    return x ^ (x >> 31);
  }

  std::uint64_t state_;
};

}  // namespace nn
