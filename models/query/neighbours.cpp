#include "models/query/neighbours.hpp"

#include <array>
#include <cmath>

#include "nn/cpu/kernels.hpp"

namespace models {

float cosine(std::span<const float> a, std::span<const float> b) {
  return static_cast<float>(nn::kernels::precise_dot(a, b) * unit_scale(a) * unit_scale(b));
}

void cosines(std::span<const float> rows, std::span<const float> unit, float* out) {
  const Index width = std::ssize(unit);
  const Index count = std::ssize(rows) / width;
  nn::kernels::cosines(rows.data(), count, width, unit.data(), out);
  if (nn::kernels::all_finite({out, out + count})) return;
  for (Index r = 0; r < count; ++r) {
    if (std::isnan(out[r])) out[r] = cosine(rows.subspan(r * width, width), unit);
  }
}

std::vector<float> weighted_mean(const WordVectors& vectors, std::span<const Index> rows,
                                 std::span<const float> weights, bool as_units) {
  double total = weights.empty() ? static_cast<double>(rows.size()) : 0;
  for (const float weight : weights) total += std::abs(weight);
  std::vector<float> mean(vectors.dimensions());
  for (std::size_t i = 0; i < rows.size() && total > 0; ++i) {
    const std::span<const float> row = vectors.row(rows[i]);
    const double scale = as_units && rows[i] < vectors.size() ? unit_scale(row) : 1;
    const double factor = scale * (weights.empty() ? 1 : weights[i]) / total;
    for (std::size_t d = 0; d < mean.size(); ++d) mean[d] += static_cast<float>(factor * row[d]);
  }
  return mean;
}

void to_unit(std::span<const float> values, float* out) {
  const double scale = unit_scale(values);
  // Floats are twice as fast, unless the vector is so short or long that they cannot hold the
  // scale.
  if (const auto single = static_cast<float>(scale); std::isnormal(single)) {
    for (const float value : values) *out++ = value * single;
  } else {
    for (const float value : values) *out++ = static_cast<float>(value * scale);
  }
}

std::vector<float> unit_rows(const WordVectors& vectors, std::span<const Index> rows) {
  std::vector<float> units(rows.size() * vectors.dimensions());
  for (std::size_t i = 0; i < rows.size(); ++i)
    to_unit(vectors.row(rows[i]), &units[i * vectors.dimensions()]);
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
  return cosine(weighted_mean(vectors, a), weighted_mean(vectors, b));
}

std::vector<Neighbour> rank_by_fit(const WordVectors& vectors, std::span<const Index> rows) {
  const std::vector<float> units = unit_rows(vectors, rows);
  std::vector<float> centre(vectors.dimensions());
  for (std::size_t i = 0; i < units.size(); ++i) centre[i % centre.size()] += units[i];
  std::vector<Neighbour> ranked;
  ranked.reserve(rows.size());
  for (const Index row : rows) ranked.push_back({row, cosine(vectors.row(row), centre)});
  std::ranges::sort(ranked, {}, [](auto& one) { return std::pair(one.similarity, one.row); });
  return ranked;
}

}  // namespace models
