// The one cosine search. A query's score for a candidate follows from the cosines between the
// candidate and the query's words, and queries share words. So a batch of queries takes one matrix
// product for each block of candidates.
#include <algorithm>
#include <array>
#include <cmath>

#include "models/query/neighbours.hpp"
#include "nn/cpu/parallel.hpp"

namespace models {
namespace {
using Lists = std::vector<std::vector<Neighbour>>;

constexpr Index block_size = 240;
constexpr Index words_per_batch = 256;

// Up to this many words take a pass over the block each, which finds the candidates' lengths too.
constexpr Index few_words = 4;

bool is_better(const Neighbour& a, const Neighbour& b) {
  return a.similarity != b.similarity ? a.similarity > b.similarity : a.row < b.row;
}

// Scores `count` candidates, given for each term its cosines with them. A sum is left unscaled,
// which does not change the order.
void combine(const Query& query, std::span<const float* const> cosines, Index count,
             Combination combination, float* scores) {
  if (combination == Combination::add) {
    std::fill_n(scores, count, 0.0F);
    for (std::size_t t = 0; t < query.size(); ++t) {
      const float sign = query[t].subtracted ? -1 : 1;
      const float* from = cosines[t];
      for (Index j = 0; j < count; ++j) scores[j] += sign * from[j];
    }
    return;
  }
  for (Index j = 0; j < count; ++j) {
    double above = 1;
    double below = 1;
    for (std::size_t t = 0; t < query.size(); ++t)
      (query[t].subtracted ? below : above) *= (1.0 + cosines[t][j]) / 2;
    scores[j] = static_cast<float>(above / (below + 1e-6));
  }
}

// Few blocks hold a better candidate, and for a sum of up to three words one pass shows that.
bool may_beat(const Query& query, std::span<const float* const> cosines, Index count, float bar) {
  if (query.size() > 3 || query.empty()) return true;
  std::array<float, 3> signs{};
  std::array rows{cosines[0], cosines[0], cosines[0]};
  for (std::size_t t = 0; t < query.size(); ++t) {
    signs[t] = query[t].subtracted ? -1 : 1;
    rows[t] = cosines[t];
  }
  int better = 0;
  for (Index j = 0; j < count; ++j)
    better |= -static_cast<int>(
        signs[0] * rows[0][j] + signs[1] * rows[1][j] + signs[2] * rows[2][j] > bar);
  return better != 0;
}

// Some queries, and their distinct words.
struct Batch {
  std::span<const Query> queries;
  std::vector<Index> words{};

  Index place(Index row) const { return std::ranges::lower_bound(words, row) - words.begin(); }
};

std::vector<Batch> make_batches(std::span<const Query> queries) {
  std::vector<Batch> batches;
  while (!queries.empty()) {
    Batch batch;
    std::size_t count = 0;
    while (count < queries.size() && std::ssize(batch.words) < words_per_batch) {
      for (const Term& term : queries[count++]) {
        if (!std::ranges::binary_search(batch.words, term.row))
          batch.words.insert(batch.words.begin() + batch.place(term.row), term.row);
      }
    }
    batch.queries = queries.first(count);
    batches.push_back(std::move(batch));
    queries = queries.subspan(count);
  }
  return batches;
}

class Search {
 public:
  Search(const WordVectors& vectors, Index count, const SearchOptions& options,
         std::span<const double> scales)
      : vectors_(vectors), count_(count), options_(options), scales_(scales) {}

  // Each query's best candidates from `first` up to `last`, as a heap with the worst on top.
  Lists run(const Batch& batch, Index first, Index last) const {
    const Index words = std::ssize(batch.words);
    const Index width = vectors_.dimensions();
    const std::vector<float> units = unit_rows(vectors_, batch.words);
    std::vector<float> columns(units.size());
    for (Index i = 0; i < std::ssize(units); ++i) columns[i % width * words + i / width] = units[i];

    std::vector<float> products(block_size * words);
    std::vector<float> cosines(words * block_size);
    std::vector<std::vector<const float*>> terms;
    for (const Query& query : batch.queries) {
      auto& rows = terms.emplace_back();
      for (const Term& term : query) rows.push_back(&cosines[batch.place(term.row) * block_size]);
    }
    Lists best(batch.queries.size());
    std::array<float, block_size> scores{};
    for (; first < last; first += block_size) {
      const Index size = std::min(block_size, last - first);
      const auto chosen = options_.among.empty()
                              ? std::vector<float>()
                              : vectors_.gather(options_.among.subspan(first, size));
      const auto block =
          options_.among.empty() ? vectors_.values().subspan(first * width, size * width) : chosen;
      if (scales_.empty()) {
        for (Index w = 0; w < words; ++w)
          models::cosines(block, std::span(units).subspan(w * width, width),
                          &cosines[w * block_size]);
      } else {
        nn::multiply({block.data(), size, width}, {columns.data(), width, words}, products.data());
        to_cosines(batch, products, first, size, cosines);
      }
      for (std::size_t q = 0; q < best.size(); ++q) {
        if (options_.combination == Combination::add &&
            !may_beat(batch.queries[q], terms[q], size, bar(best[q])))
          continue;
        combine(batch.queries[q], terms[q], size, options_.combination, scores.data());
        keep_best(batch.queries[q], std::span(scores).first(size), first, best[q]);
      }
    }
    return best;
  }

  // Orders the winners, and gives a sum's the cosine with that sum, in double precision.
  void finish(const Query& query, std::vector<Neighbour>& best) const {
    std::ranges::sort(best, is_better);
    best.resize(std::min(std::ssize(best), count_));
    if (options_.combination != Combination::add) return;
    std::vector<float> sum(vectors_.dimensions());
    for (const auto& [row, subtracted] : query) {
      const auto unit = unit_rows(vectors_, {&row, 1});
      for (std::size_t k = 0; k < sum.size(); ++k) sum[k] += subtracted ? -unit[k] : unit[k];
    }
    for (Neighbour& one : best) one.similarity = cosine(sum, vectors_.row(one.row));
    std::ranges::sort(best, is_better);
  }

 private:
  Index row_of(Index candidate) const {
    return options_.among.empty() ? candidate : options_.among[candidate];
  }

  // From a row of products for each candidate to a row of cosines for each word.
  void to_cosines(const Batch& batch, std::span<const float> products, Index first, Index size,
                  std::span<float> cosines) const {
    const Index words = std::ssize(batch.words);
    for (Index j = 0; j < size; ++j) {
      const double scale = scales_[row_of(first + j)];
      if (scale > 1e-15 && scale < 1e15) {
        for (Index w = 0; w < words; ++w)
          cosines[w * block_size + j] = products[j * words + w] * static_cast<float>(scale);
        continue;
      }
      // The products of so long or so short a row may have overflowed or vanished.
      for (Index w = 0; w < words; ++w)
        cosines[w * block_size + j] =
            cosine(vectors_.row(batch.words[w]), vectors_.row(row_of(first + j)));
    }
  }

  // The score that a candidate must beat.
  float bar(const std::vector<Neighbour>& best) const {
    return std::ssize(best) < count_ ? -INFINITY : best.front().similarity;
  }

  // NaN, from vectors that diverged, ranks nowhere.
  void keep_best(const Query& query, std::span<const float> scores, Index first,
                 std::vector<Neighbour>& best) const {
    for (Index j = 0; j < std::ssize(scores); ++j) {
      if (!(scores[j] > bar(best))) continue;
      const Index row = row_of(first + j);
      const Index word = options_.same_as.empty() ? row : options_.same_as[row];
      if (std::ranges::count(query, word, &Term::row) > 0) continue;
      if (std::ssize(best) == count_) {
        std::ranges::pop_heap(best, is_better);
        best.pop_back();
      }
      best.push_back({row, scores[j]});
      std::ranges::push_heap(best, is_better);
    }
  }

  const WordVectors& vectors_;
  Index count_;
  SearchOptions options_;
  std::span<const double> scales_;
};

}  // namespace

Lists nearest_to_each(const WordVectors& vectors, std::span<const Query> queries, Index count,
                      SearchOptions options) {
  Lists lists(queries.size());
  if (count < 1 || queries.empty()) return lists;
  const Index candidates =
      options.among.empty() ? std::min(options.limit, vectors.size()) : std::ssize(options.among);
  const std::vector<Batch> batches = make_batches(queries);
  std::vector<double> scales(std::ssize(batches[0].words) > few_words ? vectors.size() : 0);
  nn::parallel_ranges(std::ssize(scales), vectors.dimensions(), [&](Index first, Index last) {
    for (Index i = first; i < last; ++i) scales[i] = unit_scale(vectors.row(i));
  });
  const Search search(vectors, count, options, scales);

  // With few batches, the threads share the candidates too, if those are worth waking them for.
  const Index shares =
      std::clamp<Index>(candidates * vectors.dimensions() * std::ssize(batches[0].words) >> 19, 1,
                        nn::divide_up(2 * nn::threads(), std::ssize(batches)));
  std::vector<Lists> found(batches.size() * shares);
  nn::parallel_for(std::ssize(found), [&](Index i) {
    const Index share = i % shares;
    found[i] = search.run(batches[i / shares], candidates * share / shares,
                          candidates * (share + 1) / shares);
  });
  for (Index i = 0; i < std::ssize(found); ++i) {
    auto list = lists.begin() + (batches[i / shares].queries.data() - queries.data());
    for (const auto& best : found[i]) {
      list->insert(list->end(), best.begin(), best.end());
      ++list;
    }
  }
  nn::parallel_ranges(std::ssize(lists), vectors.dimensions() * std::min<Index>(count, 100),
                      [&](Index first, Index last) {
                        for (Index q = first; q < last; ++q) search.finish(queries[q], lists[q]);
                      });
  return lists;
}

}  // namespace models
