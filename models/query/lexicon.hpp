// The one way from text to the rows of a model.
#pragma once

#include "models/model/trained_model.hpp"
#include "models/model/word_vectors.hpp"
#include "models/query/neighbours.hpp"
#include "models/query/text_vectors.hpp"

namespace models {

/// A word or an item that the model has no vector for.
struct UnknownWord : nn::Error {
  using Error::Error;
};

/// Whether this is + or - by itself.
bool is_sign(std::string_view text);

/// Finds words whatever their case. Of several that match, the earliest wins.
class Caseless {
 public:
  explicit Caseless(const WordVectors& vectors);

  std::optional<nn::Index> find(std::string_view word) const;

  /// For each row, the one that `find` gives for its word.
  std::vector<nn::Index> earliest() const;

 private:
  Vocabulary folded_;
};

/// An unseen word or a sentence gets a query row in `vectors()`. A copy is cheap, and shares all
/// that is slow to make: so take one for each query, and for each thread.
class Lexicon {
 public:
  explicit Lexicon(const TrainedModel& model);

  const WordVectors& vectors() const { return vectors_; }
  bool has_items() const;

  /// The model's own; or, for vectors that have none, one that leaves case to the look-up.
  const Pipeline& pipeline() const;

  /// A text as training would have read it, before any word is found to be rare.
  std::vector<std::string> tokens(std::string_view text) const;

  /// The word as it is typed, or else as the model's own pipeline spells it.
  std::optional<Index> find_spelled(std::string_view word) const;

  /// The same; or else with underscores for spaces, in lower case, and in any case. An item is
  /// never guessed at, nor is a word that can be built.
  std::optional<Index> find(std::string_view word) const;

  /// The vector that an unseen word's spelling gives it.
  std::optional<std::vector<float>> build(std::string_view word) const;

  /// What `find` gives, or else a query row that is built.
  std::optional<Index> find_or_build(std::string_view word);

  /// The same again, but throws for an unknown word.
  Index row(std::string_view word);

  /// The error for that, which offers the nearest spellings.
  UnknownWord unknown(std::string_view word) const;

  /// The known words of a word or a sentence. The others are noted.
  std::vector<Index> known_words(std::string_view text);

  /// The same, but there must be one.
  std::vector<Index> sentence(std::string_view text);

  /// A query row with the vector of the text whose words are these rows; see text_vectors.hpp.
  Index text(std::span<const Index> rows);

  /// The terms of a word, or of a sum such as "king - man + woman". A term may be a sentence.
  std::vector<Term> sum(std::string_view expression);

  const TextVectors& text_vectors() const;
  const Caseless& caseless() const;

  /// What the look-ups did that their user should know.
  struct Notes {
    std::vector<std::string> built{};    ///< Words that came from their n-grams.
    std::vector<std::string> unknown{};  ///< Words that were left out of sentences.
    std::vector<Index> in_texts{};       ///< The rows that `text` was given.
  };
  const Notes& notes() const { return notes_; }

 private:
  std::string spelled_for_ngrams(std::string_view word) const;

  struct Shared;
  std::shared_ptr<Shared> shared_;
  WordVectors vectors_;
  std::map<std::string, Index> built_;
  Notes notes_;
};

}  // namespace models
