// Pairs of words that belong together, found and joined as gensim's Phrases does.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "models/corpus/spool.hpp"
#include "models/corpus/tally.hpp"
#include "models/text/options.hpp"

namespace models {

/// One pass: finds the phrases of `text`, adds them to `words`, and joins them in `text` and in
/// `samples`, greedily from the left. `counts` follows. Every sentence ends in a negative id, and
/// `options` is resolved. Returns the number of joins in `text`; `tick` is called now and then.
nn::Index join_phrases(const PhraseOptions& options, Spool& text, Tally& words,
                       std::vector<nn::Index>& counts, std::span<std::vector<nn::Id>> samples,
                       const std::function<void()>& tick);

}  // namespace models
