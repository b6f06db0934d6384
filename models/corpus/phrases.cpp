#include "models/corpus/phrases.hpp"

#include <absl/container/flat_hash_map.h>

#include <cmath>
#include <utility>

#include "nn/base/error.hpp"

namespace models {

using nn::Id;
using nn::Index;

// Distinct pairs grow with the corpus, so they are dealt to files and counted a file at a time.
PairCounts count_pairs(const Spool& text, Index min_count, const std::function<void()>& tick) {
  std::vector<Spool> shares(std::clamp<Index>(text.size() >> 18, 1, 256));
  Id previous = -1;
  text.for_each([&](const std::vector<Id>& ids) {
    for (const Id id : ids) {
      if (previous >= 0 && id >= 0) {
        Spool& share = shares[(Index{previous} * 1'000'003 + id) % std::ssize(shares)];
        share.push(previous);
        share.push(id);
      }
      previous = id;
    }
    tick();
  });

  PairCounts result;
  for (; !shares.empty(); shares.pop_back()) {
    absl::flat_hash_map<IdPair, Index> counts;
    shares.back().flush();
    shares.back().for_each([&](const std::vector<Id>& ids) {
      for (std::size_t i = 0; i < ids.size(); i += 2) ++counts[{ids[i], ids[i + 1]}];
      tick();
    });
    result.distinct += std::ssize(counts);
    for (const auto& entry : counts) {
      if (entry.second >= min_count) result.frequent.emplace_back(entry);
    }
  }
  return result;
}

double phrase_score(PhraseScore kind, double first, double second, double both,
                    const PhraseTotals& totals) {
  const auto [min_count, distinct, tokens] = totals;
  if (kind == PhraseScore::mikolov) return (both - min_count) / first / second * distinct;
  return std::log(both / tokens / ((first / tokens) * (second / tokens))) /
         -std::log(both / tokens);
}

Phrases find_phrases(const PhraseOptions& options, const Spool& text, const Tally& words,
                     std::span<const Index> counts, const std::function<void()>& tick) {
  const PairCounts pairs = count_pairs(text, *options.min_count, tick);
  const double total = std::accumulate(counts.begin(), counts.end(), 0.0);
  const double distinct = pairs.distinct + std::ssize(counts) - std::ranges::count(counts, 0);
  const PhraseTotals totals{static_cast<double>(*options.min_count), distinct, total};

  Phrases phrases;
  for (const auto& [pair, count] : pairs.frequent) {
    if (phrase_score(*options.score, counts[pair.first], counts[pair.second], count, totals) <=
        *options.threshold)
      continue;
    const std::string_view first = words.word(pair.first);
    const std::string_view second = words.word(pair.second);
    if (first.size() + second.size() < longest_token) phrases.emplace(first, second);
  }
  return phrases;
}

Index join_phrases(const Phrases& pairs, Spool& text, Tally& words, std::vector<Index>& counts,
                   std::span<std::vector<Id>> samples, const std::function<void()>& tick) {
  absl::flat_hash_map<IdPair, Id> phrases;
  for (const auto& [first, second] : pairs)
    phrases[{words.add(first), words.add(second)}] = words.add(fmt::format("{}_{}", first, second));

  // A word waits here, even across blocks, until the next shows whether it starts a phrase.
  Id waiting = -1;
  std::vector<Id> joined;
  const auto join = [&](std::vector<Id>& ids) {
    joined.clear();
    for (const Id id : ids) {
      if (const auto phrase = phrases.find(IdPair{waiting, id}); phrase != phrases.end()) {
        joined.push_back(phrase->second);
        waiting = -1;
        continue;
      }
      if (waiting >= 0) joined.push_back(waiting);
      if (id < 0) joined.push_back(id);
      waiting = id;
    }
    ids.swap(joined);
  };

  const Index size_before = text.size();
  counts.assign(words.size(), 0);
  text.rewrite([&](std::vector<Id>& ids) {
    join(ids);
    for (const Id id : ids) {
      if (id >= 0) ++counts[id];
    }
    tick();
  });
  std::ranges::for_each(samples, join);
  return size_before - text.size();
}

}  // namespace models
