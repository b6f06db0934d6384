// The questions that people type, answered in the same way for every front end.
#pragma once

#include "models/query/lexicon.hpp"

namespace models {

/// Words with their scores, the best first.
struct Ranking {
  std::string query;  ///< As it was understood.
  std::vector<std::pair<std::string, float>> words{};
  Lexicon::Notes notes{};
};

/// Threads may share one.
struct Questions {
  explicit Questions(const TrainedModel& model) : lexicon(model) {}

  /// The words nearest to a word, a sum of words or a sentence, without its own.
  Ranking similar(std::string_view query, Index count) const;

  /// a is to b as c is to these.
  Ranking analogy(std::string_view a, std::string_view b, std::string_view c, Index count) const;

  /// Of two words or sentences. The query is the first, and the one word is the second.
  Ranking similarity(std::string_view a, std::string_view b) const;

  /// Each word's cosine to the mean direction of them all. The odd one out comes first.
  Ranking odd_one_out(const std::vector<std::string>& words) const;

  /// For each of these rows, the nearest others.
  std::vector<Ranking> similar_to_each(Range rows, Index count) const;

  Lexicon lexicon;
  Combination combination = Combination::add;
  std::vector<Index> among{};  ///< The rows that may answer, ascending. Without any, all may.
};

}  // namespace models
