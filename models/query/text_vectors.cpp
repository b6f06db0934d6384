#include "models/query/text_vectors.hpp"

namespace models {

TextVectors::TextVectors(const WordVectors& vectors) {
  const auto counts = vectors.vocabulary().counts().first(vectors.size());
  std::vector<double> frequencies(counts.begin(), counts.end());
  if (std::ranges::count(counts, 0) == vectors.size()) {
    // Files list frequent words first, and by Zipf's law the nth has 1 / n of the first one's
    // count.
    for (Index row = 0; row < vectors.size(); ++row)
      frequencies[row] = 1 / static_cast<double>(row + 1);
  }
  const double tokens = std::reduce(frequencies.begin(), frequencies.end());

  constexpr double half_weight_share = 1e-3;
  std::vector<double> sum(vectors.dimensions());
  double total = 0;
  for (Index row = 0; row < vectors.size(); ++row) {
    const double share = frequencies[row] / tokens;
    weights_.push_back(static_cast<float>(half_weight_share / (half_weight_share + share)));
    const double part = share * weights_.back();
    total += part;
    for (Index d = 0; const float value : vectors.row(row)) sum[d++] += part * value;
  }
  for (const double value : sum) average_text_.push_back(static_cast<float>(value / total));
}

void TextVectors::embed(const WordVectors& vectors, std::span<const Index> rows,
                        std::span<float> out) const {
  std::ranges::fill(out, 0.0F);
  if (rows.empty()) return;
  double total = 0;
  for (const Index row : rows) total += weight(row);
  for (const Index row : rows) {
    const auto share = static_cast<float>(weight(row) / total);
    const float* const values = vectors.row(row).data();
    for (std::size_t d = 0; d < out.size(); ++d) out[d] += share * values[d];
  }
  for (std::size_t d = 0; d < out.size(); ++d) out[d] -= average_text_[d];
}

}  // namespace models
