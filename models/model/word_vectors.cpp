#include "models/model/word_vectors.hpp"

#include <cmath>

#include "nn/base/error.hpp"
#include "nn/cpu/kernels.hpp"

namespace models {

double unit_scale(std::span<const float> values) {
  const double square = nn::kernels::precise_dot(values, values);
  return square == 0 ? 0 : 1 / std::sqrt(square);
}

WordVectors::WordVectors(Vocabulary vocabulary, std::span<const float> values, Index dimensions,
                         std::shared_ptr<const void> owner)
    : vocabulary_(std::move(vocabulary)),
      values_(values),
      dimensions_(dimensions),
      size_(std::ssize(values) / std::max<Index>(dimensions, 1)),
      owner_(std::move(owner)) {
  if (dimensions < 1 || std::ssize(values) % dimensions != 0 ||
      (size() > vocabulary_.size() && vocabulary_.size() > 0)) {
    throw nn::Error("{} values are not vectors of {} dimensions for up to {} words", values.size(),
                    dimensions, vocabulary_.size());
  }
}

WordVectors::WordVectors(Vocabulary vocabulary, const nn::Tensor& rows)
    : WordVectors(std::move(vocabulary), rows.values(), rows.columns(),
                  std::make_shared<const nn::Tensor>(rows)) {}

WordVectors WordVectors::owning(Vocabulary vocabulary, std::vector<float> values,
                                Index dimensions) {
  const auto owner = std::make_shared<const std::vector<float>>(std::move(values));
  return {std::move(vocabulary), *owner, dimensions, owner};
}

Index WordVectors::add_query_row(std::string name, std::vector<float> values) {
  if (std::ssize(values) != dimensions_)
    throw nn::Error("a vector needs {} values, not {}", dimensions_, values.size());
  query_rows_.push_back(
      std::make_shared<const QueryRow>(QueryRow{std::move(name), std::move(values)}));
  return size() + std::ssize(query_rows_) - 1;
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
  return std::ssize(rows) == size() ? *this : chosen(rows);
}

WordVectors WordVectors::chosen(std::span<const Index> rows) const {
  std::vector<std::string> words;
  std::vector<Index> counts;
  for (const Index i : rows) {
    words.emplace_back(word(i));
    counts.push_back(i < size() ? vocabulary_.count(i) : 0);
  }
  return owning(Vocabulary(std::move(words), std::move(counts)), gather(rows), dimensions_);
}

std::vector<float> WordVectors::gather(std::span<const Index> rows) const {
  std::vector<float> values;
  values.reserve(rows.size() * dimensions_);
  for (const Index i : rows) values.insert(values.end(), row(i).begin(), row(i).end());
  return values;
}

}  // namespace models
