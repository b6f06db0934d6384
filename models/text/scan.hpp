// What a Scan hands to a Corpus.
#pragma once

#include "models/text/corpus.hpp"
#include "models/text/tally.hpp"

namespace models {

struct Scan::Result {
  Spool spool;  ///< Ids of `words`, with Corpus::sentence_end after each sentence.
  Tally words;
  std::vector<nn::Index> counts;  ///< Zero for stop words.
  TokenCounts tokens;             ///< Rare tokens still count as kept.
  std::vector<nn::Path> files;
  std::vector<std::string> sample_texts;
  std::vector<std::vector<nn::Id>> sample_ids;

  class Counter;
};

}  // namespace models
