// Finding words whatever their case. Of several that match, the earliest wins.
#pragma once

#include "models/model/word_vectors.hpp"

namespace models {

class Caseless {
 public:
  explicit Caseless(const WordVectors& vectors);

  std::optional<nn::Index> find(std::string_view word) const;

  /// For each row, the one that `find` gives for its word.
  std::vector<nn::Index> earliest() const;

 private:
  Vocabulary folded_;
};

}  // namespace models
