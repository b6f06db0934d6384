// From what people type to the rows of a vector file.
#pragma once

#include "models/corpus/pipeline.hpp"
#include "models/vectors/load.hpp"
#include "models/vectors/neighbours.hpp"

namespace models {

/// Whether this is + or - by itself.
bool is_sign(std::string_view text);

class Lexicon {
 public:
  /// Words pass through the file's own pipeline. Without one, they are tried as typed, then with
  /// underscores for spaces, then in lower case, and then in any case.
  explicit Lexicon(const VectorFile& file);

  const WordVectors& vectors() const { return vectors_; }

  std::optional<nn::Index> find(std::string_view word) const;

  /// An unknown word is an error that offers the nearest spellings.
  nn::Index row(std::string_view word) const;

  /// The terms of a word, or of a sum such as "king - man + woman".
  std::vector<Term> sum(std::string_view expression) const;

  /// The known words of a word or sentence, of which there must be one. Adds the rest to `unknown`.
  std::vector<nn::Index> sentence(std::string_view text, std::vector<std::string>& unknown) const;

 private:
  WordVectors vectors_;
  struct Rules;
  std::shared_ptr<Rules> rules_;
};

}  // namespace models
