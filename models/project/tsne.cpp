#include "models/project/tsne.hpp"

#include <array>
#include <cmath>
#include <map>

#include "models/project/pca.hpp"
#include "models/query/neighbours.hpp"
#include "nn/core/random.hpp"
#include "nn/cpu/kernels.hpp"
#include "nn/cpu/parallel.hpp"

namespace models {
namespace {

using NeighbourLists = std::vector<std::vector<Neighbour>>;

constexpr Index pulling_neighbours = 40;
constexpr double perplexity = 22;  // About how many of those count.

// Replaces the cosines by shares that add up to 1, and fall as steeply as the perplexity asks.
void to_shares(std::vector<Neighbour>& list) {
  std::vector<double> shares(list.size());
  double steepness = 10;
  double factor = 100;
  for (int trial = 0; trial < 14; ++trial) {
    for (std::size_t i = 0; i < list.size(); ++i)
      shares[i] = std::exp(steepness * (list[i].similarity - list[0].similarity));
    const double total = std::reduce(shares.begin(), shares.end());
    double entropy = 0;
    for (double& share : shares) {
      share /= total;
      entropy -= share * std::log(share + 1e-30);
    }
    steepness *= entropy > std::log(perplexity) ? factor : 1 / factor;
    factor = std::sqrt(factor);
  }
  for (std::size_t i = 0; i < list.size(); ++i) list[i].similarity = static_cast<float>(shares[i]);
}

// The Louvain method (Blondel and others, 2008). A group of words joins the cluster to which it has
// the most links beyond those that chance would give. The clusters then move as groups in their
// turn.
std::vector<Index> find_clusters(const NeighbourLists& links) {
  constexpr double resolution = 2.5;  // A higher one gives smaller clusters.
  std::vector<Index> clusters = nn::in_order(std::ssize(links));
  // Each word adds two shares of 1.
  const double chance = resolution / static_cast<double>(2 * links.size());
  for (int level = 0; level < 3; ++level) {
    std::map<Index, std::vector<Index>> groups;
    std::vector<double> weights(links.size());  // Of each cluster's links.
    for (Index word = 0; word < std::ssize(links); ++word) {
      groups[clusters[word]].push_back(word);
      for (const Neighbour& link : links[word]) weights[clusters[word]] += link.similarity;
    }
    const std::vector<Index> group_of = clusters;
    const std::vector<double> own_weights = weights;
    for (int round = 0; round < 3; ++round) {
      for (const auto& [group, members] : groups) {
        Index best = clusters[members[0]];
        weights[best] -= own_weights[group];
        std::map<Index, double> gains{{best, 0}};
        for (const Index word : members) {
          for (const auto [other, share] : links[word])
            gains[clusters[other]] += group_of[other] == group ? 0 : share;
        }
        for (auto& [cluster, gain] : gains) gain -= chance * own_weights[group] * weights[cluster];
        best =
            std::ranges::max_element(gains, {}, [](const auto& one) { return one.second; })->first;
        weights[best] += own_weights[group];
        for (const Index word : members) clusters[word] = best;
      }
    }
  }
  std::map<Index, Index> numbers;
  for (Index& cluster : clusters)
    cluster = numbers.try_emplace(cluster, std::ssize(numbers)).first->second;
  return clusters;
}

std::vector<Index> label_order(const NeighbourLists& links, const std::vector<Index>& clusters) {
  std::vector<double> inner_links(links.size());
  for (std::size_t word = 0; word < links.size(); ++word) {
    for (const auto [other, share] : links[word])
      inner_links[word] += clusters[other] == clusters[word] ? share : 0;
  }
  std::vector<Index> order = nn::in_order(std::ssize(links));
  std::ranges::sort(order, {}, [&](Index word) { return std::pair(-inner_links[word], word); });
  std::vector<Index> met(links.size());
  std::vector<Index> turns(links.size());
  for (const Index word : order) turns[word] = met[clusters[word]]++;
  std::ranges::sort(order, {}, [&](Index word) { return std::pair(turns[word], word); });
  return order;
}

// Gradient descent on the places. Two words at a distance d have the closeness 1 / (1 + d²).
class Descent {
 public:
  Descent(const NeighbourLists& links, std::span<const float> start)
      : links_(links),
        size_(std::ssize(links)),
        pulls_(size_),
        pushes_(size_),
        speeds_(size_),
        gains_(size_, {1, 1}) {
    for (int axis = 0; axis < 2; ++axis) {
      places_[axis].resize(size_);
      for (Index word = 0; word < size_; ++word) places_[axis][word] = start[2 * word + axis];
    }
  }

  void step(float pull, float momentum) {
    nn::parallel_ranges(size_, size_, [this](Index first, Index last) {
      for (Index word = first; word < last; ++word) {
        pulls_[word] = pull_on(word);
        pushes_[word] = nn::kernels::repulsion(places_[0][word], places_[1][word],
                                               places_[0].data(), places_[1].data(), size_);
      }
    });
    double closeness = 1e-9;
    for (const auto& push : pushes_) closeness += push[2] - 1;  // Less that to itself.
    const auto push_scale = static_cast<float>(2 * static_cast<double>(size_) / closeness);
    for (Index word = 0; word < size_; ++word) {
      for (int axis = 0; axis < 2; ++axis) {
        const float force = pull * pulls_[word][axis] + push_scale * pushes_[word][axis];
        // A word that keeps its direction takes longer steps.
        float& gain = gains_[word][axis];
        gain = force * speeds_[word][axis] > 0 ? gain + 0.2F : std::max(0.8F * gain, 0.01F);
        speeds_[word][axis] =
            momentum * speeds_[word][axis] + 0.5F / std::max(pull, 1.0F) * gain * force;
      }
    }
    for (Index i = 0; i < 2 * size_; ++i) places_[i % 2][i / 2] += speeds_[i / 2][i % 2];
  }

  // The tightest groups, such as the months, shrink to a point. This gives each dot its own room.
  void part_dots() {
    const auto [lowest, highest] = std::ranges::minmax(places_[0]);
    const float gap = (highest - lowest) / 160;
    for (int pass = 0; pass < 30; ++pass) {
      for (Index word = 0; word < size_; ++word) {
        for (const auto [other, share] : links_[word]) {
          const Point away{places_[0][word] - places_[0][other],
                           places_[1][word] - places_[1][other]};
          const float square = away[0] * away[0] + away[1] * away[1];
          if (square >= gap * gap || square == 0) continue;
          const float push = (gap / std::sqrt(square) - 1) / 8;
          for (int axis = 0; axis < 2; ++axis) {
            places_[axis][word] += push * away[axis];
            places_[axis][other] -= push * away[axis];
          }
        }
      }
    }
  }

  std::vector<float> places() const {
    std::vector<float> both(2 * size_);
    for (Index i = 0; i < 2 * size_; ++i) both[i] = places_[i % 2][i / 2];
    return both;
  }

 private:
  using Point = std::array<float, 2>;

  Point pull_on(Index word) const {
    Point sum{};
    for (const auto [other, share] : links_[word]) {
      const float x = places_[0][other] - places_[0][word];
      const float y = places_[1][other] - places_[1][word];
      const float strength = share / (1 + x * x + y * y);
      sum = {sum[0] + strength * x, sum[1] + strength * y};
    }
    return sum;
  }

  const NeighbourLists& links_;
  Index size_;
  std::array<std::vector<float>, 2> places_;
  std::vector<Point> pulls_;
  std::vector<std::array<float, 3>> pushes_;
  std::vector<Point> speeds_;
  std::vector<Point> gains_;
};

}  // namespace

TsneMap tsne_map(const WordVectors& vectors, Index seed) {
  const std::vector<Index> rows = nn::in_order(vectors.size());
  std::vector<Query> queries;
  for (const Index row : rows) queries.push_back({{row}});
  NeighbourLists links(rows.size());
  for (Index word = 0; auto& list : nearest_to_each(vectors, queries, pulling_neighbours)) {
    to_shares(list);
    for (const auto [other, share] : list) {
      links[word].push_back({other, share});
      links[other].push_back({word, share});
    }
    ++word;
  }

  // A start from the principal components keeps some of the large shape. The noise parts equal
  // words.
  const std::vector<float> units = unit_rows(vectors, rows);
  std::vector<float> start = fit_pca(units, vectors.dimensions()).project(units);
  nn::Random random(seed);
  for (float& value : start) value = 0.1F * value + 0.001F * random.normal();
  Descent descent(links, start);
  // A strong pull first lets the groups form and pass each other. A weaker one then sorts the words
  // inside them.
  for (int step = 0; step < 50; ++step) descent.step(8, 0.5F);
  for (int step = 0; step < 170; ++step) descent.step(1.25F, 0.85F);
  for (int step = 0; step < 30; ++step) descent.step(1, 0.5F);
  descent.part_dots();
  const std::vector<Index> clusters = find_clusters(links);
  return {descent.places(), clusters, label_order(links, clusters)};
}

}  // namespace models
