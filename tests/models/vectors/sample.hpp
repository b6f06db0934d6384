// Vectors for tests.
#pragma once

#include "models/model/word_vectors.hpp"
#include "nn/core/random.hpp"

namespace testing {

inline models::WordVectors vectors_of(std::vector<std::string> words, std::vector<float> values) {
  const nn::Index dimensions = std::ssize(values) / std::ssize(words);
  return models::WordVectors::owning(models::Vocabulary(std::move(words)), std::move(values),
                                     dimensions);
}

/// The words w0, w1 and so on, with normally distributed values.
inline models::WordVectors random_vectors(nn::Index size, nn::Index dimensions, int seed = 1) {
  nn::Random random(seed);
  std::vector<std::string> words(size, "w");
  for (nn::Index i = 0; i < size; ++i) words[i] += std::to_string(i);
  std::vector<float> values(size * dimensions);
  for (float& value : values) value = random.normal();
  return vectors_of(words, values);
}

}  // namespace testing
