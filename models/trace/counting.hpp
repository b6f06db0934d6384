// What the training examples themselves say, whatever the model has learned.
#pragma once

#include "models/trace/trace.hpp"

namespace models {

/// The levels between which the loss of a softmax model falls. Other models have neither.
struct LossBounds {
  std::optional<double> uniform;  ///< Of giving every word the same probability.

  /// The entropy of the target given the input. Unknown if each epoch has other examples, or if
  /// there are too many different ones to count.
  std::optional<double> least;
};

LossBounds loss_bounds(const Inspection& inspection, Objective objective);

/// An input, and a uniform sample of the targets that it has.
struct Case {
  nn::Batch example;
  std::vector<Id> targets{};
  Index seen = 0;  ///< The examples with this input.
};

struct Cases {
  std::vector<Case> list;
  std::vector<Index> of_word;        ///< By id: a place in the list, or below 0.
  std::vector<double> target_share;  ///< By id, over all inputs.
  bool saw_all = true;
};

/// For each word, the first input met that has it. Looks at a bounded number of examples, from all
/// over the corpus, and then around any word that those lacked.
Cases find_cases(const Inspection& inspection, Objective objective, std::span<const Index> words);

}  // namespace models
