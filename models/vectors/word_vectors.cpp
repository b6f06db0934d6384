#include "models/vectors/word_vectors.hpp"

#include <algorithm>
#include <cmath>

#include "nn/base/error.hpp"

namespace models {
using nn::Index;

WordVectors::WordVectors(Vocabulary vocabulary, std::span<const float> values, Index dimensions,
                         std::shared_ptr<const void> owner)
    : vocabulary_(std::move(vocabulary)),
      values_(values),
      dimensions_(dimensions),
      owner_(std::move(owner)) {
  if (dimensions < 1 || std::ssize(values) % dimensions != 0 || size() > vocabulary_.size()) {
    throw nn::Error("{} values are not vectors of {} dimensions for up to {} words", values.size(),
                    dimensions, vocabulary_.size());
  }
}

WordVectors WordVectors::owning(Vocabulary vocabulary, std::vector<float> values,
                                Index dimensions) {
  const auto owner = std::make_shared<const std::vector<float>>(std::move(values));
  return {std::move(vocabulary), *owner, dimensions, owner};
}

std::optional<Index> WordVectors::find(std::string_view word) const {
  const auto id = vocabulary_.find(word);
  if (!id || *id >= size()) return std::nullopt;
  return *id;
}

WordVectors WordVectors::first(Index count) const {
  const Index rows = std::clamp<Index>(count, 0, size());
  return {vocabulary_, values_.first(rows * dimensions_), dimensions_, owner_};
}

WordVectors WordVectors::only(const std::vector<bool>& kept) const {
  std::vector<Index> rows;
  for (Index i = 0; i < size(); ++i) {
    if (kept[i]) rows.push_back(i);
  }
  if (std::ssize(rows) == size()) return *this;
  std::vector<std::string> words;
  std::vector<Index> counts;
  for (const Index i : rows) {
    words.emplace_back(word(i));
    counts.push_back(vocabulary_.count(i));
  }
  return owning(Vocabulary(std::move(words), std::move(counts)), gather(rows), dimensions_);
}

std::vector<float> WordVectors::gather(std::span<const Index> rows) const {
  std::vector<float> values;
  values.reserve(rows.size() * dimensions_);
  for (const Index i : rows) values.insert(values.end(), row(i).begin(), row(i).end());
  return values;
}

bool all_finite(std::span<const float> values) {
  int faults = 0;  // A loop without an early exit vectorises.
  for (const float value : values) faults |= static_cast<int>(!std::isfinite(value));
  return faults == 0;
}

}  // namespace models
