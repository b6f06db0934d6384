// How good vectors are, counted as gensim counts. Matching ignores case, and the earliest row wins.
// Only the first `restrict` words take part, in the questions and as answers.
#pragma once

#include "models/evaluate/evaluation_sets.hpp"
#include "models/query/lexicon.hpp"

namespace models {

constexpr nn::Index default_restrict = 300'000;

struct AnalogyScore {
  struct Counts {
    std::string name;
    nn::Index correct = 0;
    nn::Index answered = 0;  ///< The questions whose four words are all known.
    nn::Index questions = 0;

    /// NaN if nothing was answered.
    double accuracy() const { return static_cast<double>(correct) / answered; }
    double coverage() const { return static_cast<double>(answered) / questions; }
  };
  std::vector<Counts> sections{};
  Counts total{"total"};
  std::vector<std::optional<bool>>
      verdicts{};                      ///< For each question: right, wrong or not answered.
  std::vector<std::string> unknown{};  ///< The first few words that have no vector.
  nn::Index built = 0;                 ///< The unseen words that were built from n-grams.
};

struct PairScore {
  double pearson = 0;  ///< Both are NaN unless the ratings and the cosines each vary.
  double spearman = 0;
  nn::Index answered = 0;  ///< The pairs whose two words are known.
  nn::Index pairs = 0;
  std::vector<std::string> unknown{};
  nn::Index built = 0;

  double coverage() const { return static_cast<double>(answered) / pairs; }
};

struct ScoreOptions {
  nn::Index restrict = default_restrict;
  bool ignores_case = true;
  bool builds_unseen = true;  ///< From n-grams; but never an analogy's answer.
  bool counts_unknown =
      false;  ///< A pair with an unknown word has a cosine of 0, and is not left out.
};

AnalogyScore score(const TrainedModel& model, const Analogies& analogies,
                   ScoreOptions options = {});
PairScore score(const TrainedModel& model, const WordPairs& pairs, ScoreOptions options = {});

}  // namespace models
