// One vector for a text, from those of its words.
//
// In a plain mean, "the" and "of" drown the words that tell what a text is about, and all texts
// look alike. So frequent words weigh less (Arora, Liang and Ma, 2017), and the vector of an
// average text is taken away. Both follow from the model alone, so no text's vector depends on
// another text.
#pragma once

#include "models/model/word_vectors.hpp"

namespace models {

class TextVectors {
 public:
  explicit TextVectors(const WordVectors& vectors);

  /// Writes the vector of the text whose words are these rows of `vectors`, which may have gained
  /// query rows since. Without any rows it is zeros.
  void embed(const WordVectors& vectors, std::span<const nn::Index> rows,
             std::span<float> out) const;

  /// The vector is Σ weight · row / Σ weight, less this average.
  float weight(nn::Index row) const { return row < std::ssize(weights_) ? weights_[row] : 1; }
  std::span<const float> average_text() const { return average_text_; }

 private:
  std::vector<float> weights_;
  std::vector<float> average_text_;
};

}  // namespace models
