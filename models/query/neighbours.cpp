#include "models/query/neighbours.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace models {
namespace {
using nn::Index;

// In double, where no square of a float overflows or vanishes; in lanes, so that it vectorises.
double dot(std::span<const float> a, std::span<const float> b) {
  std::array<double, 8> sums{};
  std::size_t i = 0;
  for (; i + sums.size() <= a.size(); i += sums.size()) {
    for (std::size_t k = 0; k < sums.size(); ++k) sums[k] += double{a[i + k]} * b[i + k];
  }
  for (; i < a.size(); ++i) sums[0] += double{a[i]} * b[i];
  return std::reduce(sums.begin(), sums.end());
}

std::vector<float> mean(std::span<const float> rows, Index dimensions) {
  std::vector<float> result(dimensions);
  const Index count = std::ssize(rows) / dimensions;
  for (Index i = 0; i < std::ssize(rows); ++i) result[i % dimensions] += rows[i] / count;
  return result;
}

}  // namespace

double unit_scale(std::span<const float> values) {
  const double square = dot(values, values);
  return square == 0 ? 0 : 1 / std::sqrt(square);
}

float cosine(std::span<const float> a, std::span<const float> b) {
  return static_cast<float>(dot(a, b) * unit_scale(a) * unit_scale(b));
}

std::vector<float> unit_rows(const WordVectors& vectors, std::span<const Index> rows) {
  std::vector<float> units;
  units.reserve(rows.size() * vectors.dimensions());
  for (const Index row : rows) {
    const double scale = unit_scale(vectors.row(row));
    for (const float value : vectors.row(row)) units.push_back(static_cast<float>(value * scale));
  }
  return units;
}

std::vector<Neighbour> nearest(const WordVectors& vectors, Index row, Index count) {
  return nearest(vectors, std::array{Term{row}}, count);
}

std::vector<Neighbour> nearest(const WordVectors& vectors, std::span<const Term> terms, Index count,
                               Combination combination) {
  return nearest_to_each(vectors, std::array{Query(terms.begin(), terms.end())}, count,
                         {combination})[0];
}

float similarity(const WordVectors& vectors, std::span<const Index> a, std::span<const Index> b) {
  return cosine(mean(vectors.gather(a), vectors.dimensions()),
                mean(vectors.gather(b), vectors.dimensions()));
}

std::vector<Neighbour> rank_by_fit(const WordVectors& vectors, std::span<const Index> rows) {
  const auto centre = mean(unit_rows(vectors, rows), vectors.dimensions());
  std::vector<Neighbour> ranked;
  ranked.reserve(rows.size());
  for (const Index row : rows) ranked.push_back({row, cosine(vectors.row(row), centre)});
  std::ranges::sort(ranked, {}, [](auto& one) { return std::pair(one.similarity, one.row); });
  return ranked;
}

}  // namespace models
