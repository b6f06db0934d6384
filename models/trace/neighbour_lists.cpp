// A product in single precision finds the few candidates, and `nearest` itself ranks them.
#include "models/trace/neighbour_lists.hpp"

#include <algorithm>

#include "nn/parallel.hpp"

namespace models {
namespace {
using nn::Index;

constexpr Index queries_at_once = 256;
constexpr Index words_at_once = 240;
constexpr Index group = 32;  // Of queries, tested together so that the test vectorises.
constexpr float rounding = 1e-5F;

// The words whose rough similarity is among the best so far, or too close to tell.
class Candidates {
 public:
  explicit Candidates(Index count) : best_(count + 1, -2) {}  // The word itself is among them.

  // Once there are very many ties, the earliest rows have them, and only a better word gets in.
  float bar() const { return best_.front() + (found_.size() < 1000 ? -rounding : 1e-7F); }

  void add(Index row, float similarity) {
    found_.push_back({row, similarity});
    if (similarity <= best_.front()) return;
    best_.front() = similarity;
    std::rotate(best_.begin(), best_.begin() + 1,
                std::lower_bound(best_.begin() + 1, best_.end(), similarity));
  }

  std::vector<Neighbour> rank(const WordVectors& vectors, Index query) const {
    std::vector<Index> rows;
    for (const auto [row, similarity] : found_) {
      if (similarity >= best_.front() - rounding && row != query) rows.push_back(row);
    }
    rows.push_back(query);
    const auto few =
        WordVectors::owning(vectors.vocabulary(), vectors.gather(rows), vectors.dimensions());
    auto ranked = nearest(few, few.size() - 1, std::ssize(best_) - 1);
    for (Neighbour& one : ranked) one.row = rows[one.row];
    return ranked;
  }

 private:
  std::vector<float> best_;  // Ascending.
  std::vector<Neighbour> found_;
};

std::vector<Candidates> search(const WordVectors& vectors, std::span<const float> scales,
                               std::span<const Index> queries, Index count) {
  const Index dimensions = vectors.dimensions();
  const Index width = nn::divide_up(std::ssize(queries), group) * group;
  const std::vector<float> units = unit_rows(vectors, queries);
  std::vector<float> columns(dimensions * width);
  for (Index i = 0; i < std::ssize(units); ++i)
    columns[i % dimensions * width + i / dimensions] = units[i];

  std::vector<Candidates> candidates(queries.size(), Candidates(count));
  std::vector<float> bars(width, 2);  // Nothing passes those of the padding.
  std::fill_n(bars.begin(), queries.size(), -2);
  std::vector<float> products(words_at_once * width);
  for (Index first = 0; first < vectors.size(); first += words_at_once) {
    const Index words = std::min(words_at_once, vectors.size() - first);
    nn::multiply({vectors.row(first).data(), words, dimensions},
                 {columns.data(), dimensions, width}, products.data());
    for (Index word = 0; word < words; ++word) {
      const float scale = scales[first + word];
      const float* row = &products[word * width];
      for (Index start = 0; start < width; start += group) {
        int passed = 0;
        for (Index i = 0; i < group; ++i)
          passed -= row[start + i] * scale >= bars[start + i] ? 1 : 0;
        for (Index i = start; passed < 0 && i < start + group; ++i) {
          if (row[i] * scale < bars[i]) continue;
          candidates[i].add(first + word, row[i] * scale);
          bars[i] = candidates[i].bar();
          ++passed;
        }
      }
    }
  }
  return candidates;
}

}  // namespace

std::vector<std::vector<Neighbour>> neighbour_lists(const WordVectors& vectors,
                                                    std::span<const Index> rows, Index count) {
  std::vector<float> scales(vectors.size());
  nn::parallel_ranges(vectors.size(), vectors.dimensions(), [&](Index first, Index last) {
    for (Index i = first; i < last; ++i) scales[i] = static_cast<float>(unit_scale(vectors.row(i)));
  });
  std::vector<std::vector<Neighbour>> lists(rows.size());
  nn::parallel_for(nn::divide_up(std::ssize(rows), queries_at_once), [&](Index tile) {
    const Index first = tile * queries_at_once;
    const auto queries = rows.subspan(first, std::min(queries_at_once, std::ssize(rows) - first));
    const auto candidates = search(vectors, scales, queries, count);
    for (std::size_t i = 0; i < queries.size(); ++i)
      lists[first + i] = candidates[i].rank(vectors, queries[i]);
  });
  return lists;
}

}  // namespace models
