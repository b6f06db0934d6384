// Words and their vectors, wherever they came from.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "models/corpus/vocabulary.hpp"
#include "nn/base/index.hpp"
#include "nn/cpu/product.hpp"

namespace models {

struct NgramVectors;

/// A read-only view of words and a row-major matrix, one row a word. It is cheap to copy.
class WordVectors {
 public:
  /// Views the values, which must outlive this unless `owner` keeps them alive. Fewer rows than
  /// words means the first words only.
  WordVectors(Vocabulary vocabulary, std::span<const float> values, nn::Index dimensions,
              std::shared_ptr<const void> owner = {});

  /// Vectors that own their values.
  static WordVectors owning(Vocabulary vocabulary, std::vector<float> values, nn::Index dimensions);

  nn::Index size() const { return size_; }
  nn::Index dimensions() const { return dimensions_; }
  std::string_view word(nn::Index i) const& {
    return i < size() ? vocabulary_.word(i) : guest(i).name;
  }
  std::span<const float> row(nn::Index i) const& {
    return i < size() ? values_.subspan(i * dimensions_, dimensions_) : guest(i).values;
  }

  /// A guest is a vector from elsewhere, such as a sentence's, which can then stand in a query like
  /// a word. Its row is past `size()`, so it is never an answer.
  nn::Index add_guest(std::string name, std::vector<float> values);
  void drop_guests() { guests_.clear(); }

  /// What unseen words are built from, or null.
  const std::shared_ptr<const NgramVectors>& ngrams() const { return ngrams_; }
  void set_ngrams(std::shared_ptr<const NgramVectors> ngrams) { ngrams_ = std::move(ngrams); }

  /// Adds a guest for a word, from its n-grams, if any of them is known.
  std::optional<nn::Index> build(std::string_view word);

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

  /// These rows in this order, guests included.
  WordVectors chosen(std::span<const nn::Index> rows) const;

  /// A copy of some rows, one after another.
  std::vector<float> gather(std::span<const nn::Index> rows) const;

  auto word(nn::Index i) const&& { return Vocabulary(vocabulary_).word(i); }
  nn::Kept<std::span<const float>> row(nn::Index i) const&& { return {row(i), owner_}; }
  nn::Kept<std::span<const float>> values() const&& { return {values_, owner_}; }
  Vocabulary vocabulary() const&& { return vocabulary_; }

 private:
  struct Guest {
    std::string name;
    std::vector<float> values;
  };
  const Guest& guest(nn::Index row) const { return *guests_.at(row - size()); }

  std::vector<std::shared_ptr<const Guest>> guests_;
  std::shared_ptr<const NgramVectors> ngrams_;
  Vocabulary vocabulary_;
  std::span<const float> values_;
  nn::Index dimensions_;
  nn::Index size_;
  std::shared_ptr<const void> owner_;
};

}  // namespace models
