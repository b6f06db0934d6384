// Finding words whatever their case. Of several that match, the earliest wins.
#pragma once

#include "models/model/word_vectors.hpp"

namespace models {

class Caseless {
 public:
  /// Unless it `folds`, only the same spelling matches.
  explicit Caseless(const WordVectors& vectors, bool folds = true);

  std::optional<nn::Index> find(std::string_view word) const;

  /// For each row, the one that `find` gives for its word.
  std::vector<nn::Index> earliest() const;

 private:
  bool folds_;
  Vocabulary folded_;
};

}  // namespace models
