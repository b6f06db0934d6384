#include "models/project/drift.hpp"

#include <cmath>

namespace models {
namespace {

// It falls with a word's count. Without counts, the row stands in: files list frequent words first.
double variance(const WordVectors& vectors, Index row, bool has_counts) {
  if (!has_counts) return static_cast<double>(row);
  return 1 / static_cast<double>(
                 std::max<Index>(vectors.vocabulary().count(static_cast<nn::Id>(row)), 1));
}

bool has_counts(const WordVectors& vectors) {
  return std::ranges::any_of(vectors.vocabulary().counts(), [](Index count) { return count > 0; });
}

// Of the `size` values around the one at `centre`.
double quantile_around(const std::vector<double>& values, Index centre, Index size, double share) {
  size = std::min(size, std::ssize(values));
  const auto first =
      values.begin() + std::clamp<Index>(centre - size / 2, 0, std::ssize(values) - size);
  std::vector<double> peers(first, first + size);
  const auto at = peers.begin() + static_cast<Index>(share * static_cast<double>(size));
  std::ranges::nth_element(peers, at);
  return *at;
}

double distance(const Match& match) { return 1.0 - match.similarity; }

}  // namespace

std::vector<Drift> find_drift(const WordVectors& source, const WordVectors& target,
                              std::vector<Match> matches) {
  const Index count = std::ssize(matches);
  if (count < fewest_matches_for_drift) return {};
  const bool by_counts = has_counts(source) && has_counts(target);
  std::ranges::sort(matches, {}, [&](const Match& match) {
    return std::pair(
        variance(source, match.source, by_counts) + variance(target, match.target, by_counts),
        match.source);
  });
  // The largest of so many normal values seldom passes the root, and real tails are longer.
  const double threshold = std::sqrt(2 * std::log(static_cast<double>(count))) + 1.5;

  // Medians and quantiles, because the words that did change must not count as noise. Frequency
  // falls fastest at the start, so a word there has fewer equals.
  std::vector<double> distances(count);
  std::ranges::transform(matches, distances.begin(), distance);
  std::vector<double> surplus(count);
  for (Index i = 0; i < count; ++i)
    surplus[i] =
        distances[i] - quantile_around(distances, i, std::clamp<Index>(i / 2, 25, 400), 0.5);

  std::vector<Drift> found;
  for (Index i = 0; i < count; ++i) {
    const double deviation = quantile_around(surplus, i, std::clamp<Index>(i / 2, 150, 400), 0.84);
    const double excess = surplus[i] / std::max(deviation, 0.01);
    if (excess > threshold)
      found.push_back({matches[i], static_cast<float>(matches[i].similarity + surplus[i]),
                       static_cast<float>(excess)});
  }
  std::ranges::sort(found, {},
                    [](const Drift& one) { return std::pair(-one.excess, one.match.source); });
  return found;
}

}  // namespace models
