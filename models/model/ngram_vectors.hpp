// The rows of character n-grams, from which a word that was never seen gets a vector.
#pragma once

#include "models/corpus/subwords.hpp"
#include "nn/io/safetensors.hpp"

namespace models {

struct NgramVectors {
  NgramLengths lengths;
  std::optional<Vocabulary> ngrams;  ///< Without a list, an n-gram's row is fastText's hash of it.
  bool lowercase = false;            ///< Whether the model's words are.
  nn::Index dimensions = 1;
  std::string_view bytes;  ///< The rows' floats, at any address.
  std::shared_ptr<const void> owner{};

  nn::Index size() const { return std::ssize(bytes) / (4 * dimensions); }

  /// The mean of the rows of a word's n-grams; or nothing, if none of them is known.
  std::optional<std::vector<float>> build(std::string_view word) const;

  /// Adds those rows to `sum`, and returns their number.
  nn::Index add_rows(std::string_view word, std::span<float> sum) const;

  /// The row of an n-gram, if it has one to itself.
  std::optional<std::vector<float>> own_row(std::string_view ngram) const;
};

/// Adds the n-grams to a model file. Their rows are added too, unless they end one of its arrays.
void add_ngrams(nn::Safetensors& file, const NgramVectors& ngrams);

/// Null if the file has none.
std::shared_ptr<const NgramVectors> read_ngrams(const nn::Safetensors& file, nn::Index dimensions);

}  // namespace models
