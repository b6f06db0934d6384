// A last resort for an unseen word that has none of a model's n-grams, as a short one often has
// not.
#pragma once

#include "models/model/trained_model.hpp"

namespace models {

/// Each run of two or three characters stands for the mean of the words that have it.
class ShortNgrams {
 public:
  explicit ShortNgrams(const WordVectors& vectors);

  /// The mean over the word's runs, in which one counts the more, the fewer words have it.
  std::optional<std::vector<float>> build(std::string_view word) const;

 private:
  WordVectors vectors_;
  Vocabulary runs_;  // Each with the number of its words.
  std::vector<float> sums_;
};

}  // namespace models
