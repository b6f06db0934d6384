#include "nn/core/sampling.hpp"

#include <array>

#include "nn/base/error.hpp"

namespace nn {
namespace {

void check_counts(std::span<const float> counts) {
  const auto is_count = [](float count) { return std::isfinite(count) && count >= 0; };
  if (!std::ranges::all_of(counts, is_count) ||
      std::ranges::count(counts, 0) == std::ssize(counts)) {
    throw Error("class counts must be finite, not negative, and not all zero");
  }
}

}  // namespace

NoiseTable::NoiseTable(std::span<const float> counts, double exponent) : slots_(counts.size()) {
  check_counts(counts);
  std::vector<double> shares;
  for (const float count : counts) shares.push_back(count > 0 ? std::pow(count, exponent) : 0);
  const double average = std::accumulate(shares.begin(), shares.end(), 0.0) / std::ssize(shares);

  // Each slot holds one class that has less than a slot's worth, topped up by one that has more.
  std::vector<Id> poor;
  std::vector<Id> rich;
  for (Id id = 0; id < std::ssize(shares); ++id) {
    shares[id] /= average;
    slots_[id] = {0, id};
    (shares[id] < 1 ? poor : rich).push_back(id);
  }
  while (!poor.empty() && !rich.empty()) {
    const Id taker = poor.back();
    const Id giver = rich.back();
    poor.pop_back();
    slots_[taker] = {static_cast<std::uint32_t>(shares[taker] * 0x1p32), giver};
    shares[giver] -= 1 - shares[taker];
    if (shares[giver] < 1) {
      rich.pop_back();
      poor.push_back(giver);
    }
  }
}

std::vector<Id> NoiseTable::draw(Index count, Random random) const {
  // A group's slots are all requested before any is read, so that the cache misses overlap.
  constexpr Index group = 256;
  std::array<std::uint32_t, group> coins{};
  std::vector<Id> drawn(count);
  for (Index first = 0; first < count; first += group) {
    const auto ids = std::span(drawn).subspan(first, std::min(group, count - first));
    for (std::size_t i = 0; i < ids.size(); ++i) {
      const std::uint64_t bits = random.bits();
      ids[i] = static_cast<Id>((bits >> 32) * slots_.size() >> 32);
      coins[i] = static_cast<std::uint32_t>(bits);
      __builtin_prefetch(&slots_[ids[i]]);
    }
    for (std::size_t i = 0; i < ids.size(); ++i) {
      // A mask in place of a branch, which the processor could not predict.
      const auto [threshold, alias] = slots_[ids[i]];
      ids[i] = alias ^ ((ids[i] ^ alias) & -Id{coins[i] < threshold});
    }
  }
  return drawn;
}

HuffmanTree::HuffmanTree(std::span<const float> counts) {
  check_counts(counts);
  // Leaves come first, then inner nodes as they are made. Both runs ascend in weight, so the
  // lightest node not yet joined is at the front of one of them.
  const Index leaves = std::ssize(counts);
  std::vector<Index> order = in_order(leaves);
  std::ranges::sort(order, {}, [&](Index leaf) { return std::pair(counts[leaf], leaf); });
  std::vector<double> weights;
  // An unseen class counts a little, or a run of them would form one long chain.
  for (const float count : counts) weights.push_back(count > 0 ? count : 0.5);
  std::vector<Turn> up(2 * leaves - 1);
  Index next_leaf = 0;
  Index next_inner = leaves;
  for (Index made = leaves; made < 2 * leaves - 1; ++made) {
    weights.push_back(0);
    for (const float sign : {1.0F, -1.0F}) {
      const bool leaf = next_leaf < leaves &&
                        (next_inner == made || weights[order[next_leaf]] <= weights[next_inner]);
      const Index child = leaf ? order[next_leaf++] : next_inner++;
      weights[made] += weights[child];
      up[child] = {static_cast<Id>(2 * leaves - 2 - made), sign};
    }
  }
  const Index root = 2 * leaves - 2;
  for (Index leaf = 0; leaf < leaves; ++leaf) {
    for (Index at = leaf; at != root; at = root - up[at].node) turns_.push_back(up[at]);
    starts_.push_back(std::ssize(turns_));
  }
}

}  // namespace nn
