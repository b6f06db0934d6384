// From what people type to the rows of a vector file.
#pragma once

#include "models/corpus/pipeline.hpp"
#include "models/formats/load.hpp"
#include "models/query/neighbours.hpp"
#include "nn/base/error.hpp"

namespace models {

/// How texts are cut up for vectors that come without a pipeline. Case is left to the look-up.
Pipeline foreign_pipeline();

/// Whether this is + or - by itself.
bool is_sign(std::string_view text);

/// It adds guests to its vectors as it is asked, so threads may share only `find`.
class Lexicon {
 public:
  /// Words pass through the file's own pipeline. Without one, they are tried as typed, then with
  /// underscores for spaces, then in lower case, and then in any case.
  explicit Lexicon(const VectorFile& file);

  const WordVectors& vectors() const { return vectors_; }

  std::optional<nn::Index> find(std::string_view word) const;

  /// The same, or else a guest that is built from the word's n-grams.
  std::optional<nn::Index> find_or_build(std::string_view word) const;

  /// The same again, but an unknown word is an error that offers the nearest spellings.
  nn::Index row(std::string_view word) const;

  /// That error.
  nn::Error unknown(std::string_view word, std::string_view detail = "") const;

  /// The terms of a word, or of a sum such as "king - man + woman". A term may be a sentence.
  std::vector<Term> sum(std::string_view expression) const;

  /// The known words of a word or sentence, of which there must be one. Adds the rest to `unknown`.
  std::vector<nn::Index> sentence(std::string_view text, std::vector<std::string>& unknown) const;

  /// A guest with the vector of the text whose words are these rows; see text_vectors.hpp.
  nn::Index text(std::span<const nn::Index> rows) const;

  /// Whether the words are items, which are looked up exactly.
  bool has_items() const;

  /// What the look-ups did that their user should know.
  struct Notes {
    std::vector<std::string> built{};    ///< Words that came from their n-grams.
    std::vector<std::string> unknown{};  ///< Words that `sum` left out of sentences.
    std::vector<nn::Index> in_texts{};   ///< The rows that `text` was given.
  };
  const Notes& notes() const { return notes_; }

  /// Drops the guests and the notes.
  void forget() const;

 private:
  nn::Index term(std::string_view words) const;

  mutable WordVectors vectors_;
  mutable Notes notes_;
  struct Rules;
  std::shared_ptr<Rules> rules_;
};

}  // namespace models
