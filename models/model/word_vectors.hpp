// Words and their vectors, wherever they came from.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "models/corpus/vocabulary.hpp"
#include "nn/base/index.hpp"
#include "nn/core/tensor.hpp"
#include "nn/cpu/product.hpp"

namespace models {

/// The factor that gives a vector length 1, or 0 if it is all zeros.
double unit_scale(std::span<const float> values);

/// A read-only view of words and a row-major matrix, one row a word. It is cheap to copy.
class WordVectors {
 public:
  /// Views the values, which must outlive this unless `owner` keeps them alive.
  /// Fewer rows than words means the first words only. Without words, the rows have no names.
  WordVectors(Vocabulary vocabulary, std::span<const float> values, nn::Index dimensions,
              std::shared_ptr<const void> owner = {});
  WordVectors(Vocabulary vocabulary, const nn::Tensor& rows);

  /// Vectors that own their values.
  static WordVectors owning(Vocabulary vocabulary, std::vector<float> values, nn::Index dimensions);

  nn::Index size() const { return size_; }
  nn::Index dimensions() const { return dimensions_; }
  std::string_view word(nn::Index i) const& {
    return i < size() ? vocabulary_.word(i) : query_row(i).name;
  }
  std::span<const float> row(nn::Index i) const& {
    return i < size() ? values_.subspan(i * dimensions_, dimensions_) : query_row(i).values;
  }

  /// Adds a vector from elsewhere, such as a sentence's, which can then stand in a query like a
  /// word. Its row is past `size()`, so it is never an answer.
  nn::Index add_query_row(std::string name, std::vector<float> values);

  /// The row of exactly this word.
  std::optional<nn::Index> find(std::string_view word) const;

  std::span<const float> values() const& { return values_; }
  nn::MatrixView matrix() const { return {values_.data(), size(), dimensions_}; }

  /// The words, and perhaps more after them.
  const Vocabulary& vocabulary() const& { return vocabulary_; }

  /// The first `count` words, or all if there are fewer.
  WordVectors first(nn::Index count) const;

  /// The words that `kept` marks, in their order.
  WordVectors only(const std::vector<bool>& kept) const;

  /// These rows in this order, query rows included.
  WordVectors chosen(std::span<const nn::Index> rows) const;

  /// A copy of some rows, one after another.
  std::vector<float> gather(std::span<const nn::Index> rows) const;

  auto word(nn::Index i) const&& { return Vocabulary(vocabulary_).word(i); }
  nn::Kept<std::span<const float>> row(nn::Index i) const&& { return {row(i), owner_}; }
  nn::Kept<std::span<const float>> values() const&& { return {values_, owner_}; }
  Vocabulary vocabulary() const&& { return vocabulary_; }

 private:
  struct QueryRow {
    std::string name;
    std::vector<float> values;
  };
  const QueryRow& query_row(nn::Index row) const { return *query_rows_.at(row - size()); }

  std::vector<std::shared_ptr<const QueryRow>> query_rows_;
  Vocabulary vocabulary_;
  std::span<const float> values_;
  nn::Index dimensions_;
  nn::Index size_;
  std::shared_ptr<const void> owner_;
};

}  // namespace models
