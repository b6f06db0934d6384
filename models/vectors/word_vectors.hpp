// Words and their vectors, wherever they came from.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "nn/index.hpp"
#include "nn/product.hpp"

namespace models {

class Vocabulary;

/// A read-only view of words and a row-major matrix, one row a word. It is cheap to copy.
class WordVectors {
 public:
  /// Views both, so they must outlive this. Fewer rows than words means the first words only.
  WordVectors(const Vocabulary& vocabulary, std::span<const float> values, nn::Index dimensions);

  /// Shares the words, and keeps alive the `owner` of the values.
  WordVectors(std::shared_ptr<const Vocabulary> vocabulary, std::span<const float> values,
              nn::Index dimensions, std::shared_ptr<const void> owner);

  nn::Index size() const { return std::ssize(values_) / dimensions_; }
  nn::Index dimensions() const { return dimensions_; }
  std::string_view word(nn::Index i) const;
  std::span<const float> row(nn::Index i) const {
    return values_.subspan(i * dimensions_, dimensions_);
  }

  /// The row of exactly this word.
  std::optional<nn::Index> find(std::string_view word) const;

  std::span<const float> values() const { return values_; }
  nn::MatrixView matrix() const { return {values_.data(), size(), dimensions_}; }

  /// The words, and perhaps more after them.
  const Vocabulary& vocabulary() const { return *vocabulary_; }

  /// The first `count` words, or all if there are fewer.
  WordVectors first(nn::Index count) const;

  /// The same words with other values, which the result owns.
  WordVectors with_values(std::vector<float> values, nn::Index dimensions) const;

  /// A copy of some rows, one after another.
  std::vector<float> gather(std::span<const nn::Index> rows) const;

 private:
  std::shared_ptr<const Vocabulary> vocabulary_;
  std::span<const float> values_;
  nn::Index dimensions_;
  std::shared_ptr<const void> owner_;
};

}  // namespace models
