// Pairs of words that belong together, found and joined as gensim's Phrases does.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "models/corpus/pipeline.hpp"
#include "models/corpus/spool.hpp"
#include "models/corpus/tally.hpp"

namespace models {

using IdPair = std::pair<nn::Id, nn::Id>;

struct PairCounts {
  std::vector<std::pair<IdPair, nn::Index>> frequent;  ///< Those seen `min_count` times or more.
  nn::Index distinct = 0;
};

/// Of neighbours in a sentence.
PairCounts count_pairs(const Spool& text, nn::Index min_count, const std::function<void()>& tick);

struct PhraseTotals {
  double min_count;
  double distinct;  ///< Words and pairs.
  double tokens;
};

/// How much more often two words stand together than their own counts would have them.
double phrase_score(PhraseScore kind, double first, double second, double both,
                    const PhraseTotals& totals);

/// The phrases of `text`. `tick` is called now and then.
Phrases find_phrases(const PhraseOptions& options, const Spool& text, const Tally& words,
                     std::span<const nn::Index> counts, const std::function<void()>& tick);

/// One pass: adds the phrases to `words`, and joins them in `text` and in
/// `samples`, greedily from the left. `counts` follows. Every sentence ends in a negative id.
/// Returns the number of joins in `text`.
nn::Index join_phrases(const Phrases& pairs, Spool& text, Tally& words,
                       std::vector<nn::Index>& counts, std::span<std::vector<nn::Id>> samples,
                       const std::function<void()>& tick);

}  // namespace models
