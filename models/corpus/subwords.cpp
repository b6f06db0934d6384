#include "models/corpus/subwords.hpp"

#include <algorithm>

#include "models/corpus/tally.hpp"

namespace models {

using nn::Id;
using nn::Index;

std::vector<std::string> ngrams_of(std::string_view word, NgramLengths lengths) {
  const std::string marked = "<" + std::string(word) + ">";
  std::vector<std::size_t> starts;  // Of each character, and of the end.
  for (std::size_t i = 0; i <= marked.size(); ++i) {
    if ((marked[i] & 0xc0) != 0x80) starts.push_back(i);
  }
  const Index characters = std::ssize(starts) - 1;
  std::vector<std::string> ngrams;
  for (Index first = 0; first < characters; ++first) {
    const Index longest = std::min<Index>(lengths.longest, characters - first);
    for (Index length = std::max(lengths.shortest, 1); length <= longest; ++length) {
      if (length == 1 && (first == 0 || first == characters - 1)) continue;
      ngrams.push_back(marked.substr(starts[first], starts[first + length] - starts[first]));
    }
  }
  return ngrams;
}

Subwords::Subwords(const Vocabulary& words, NgramLengths ngram_lengths, double word_share)
    : lengths(ngram_lengths) {
  Tally seen;
  std::vector<Id> first_word;
  std::vector<bool> is_shared;
  for (Id word = 0; word < words.size(); ++word) {
    for (const std::string& ngram : ngrams_of(words.word(word), lengths)) {
      const Id id = seen.add(ngram);
      first_word.resize(seen.size(), word);
      is_shared.resize(seen.size());
      if (first_word[id] != word) is_shared[id] = true;
    }
  }
  std::vector<std::string> kept;
  for (Id id = 0; id < seen.size(); ++id) {
    if (is_shared[id]) kept.emplace_back(seen.word(id));
  }
  ngrams = Vocabulary(std::move(kept));

  std::vector<Id> rows;
  for (Id word = 0; word < words.size(); ++word) {
    rows.clear();
    for (const std::string& ngram : ngrams_of(words.word(word), lengths)) {
      if (const auto id = ngrams.find(ngram)) rows.push_back(static_cast<Id>(words.size() + *id));
    }
    const auto count = static_cast<double>(rows.size());
    const double own = std::max(word_share, 1 / (count + 1));
    bags.add(word, static_cast<float>(own));
    for (const Id row : rows) bags.add(row, static_cast<float>((1 - own) / count));
    bags.end_row();
  }
}

}  // namespace models
