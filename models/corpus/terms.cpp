#include "models/corpus/terms.hpp"

#include <absl/container/flat_hash_map.h>

#include <cmath>
#include <numeric>

#include "models/corpus/corpus.hpp"
#include "nn/cpu/parallel.hpp"

namespace models {
namespace {

Terms::Pair pair_of(Id first, Id second) { return Terms::Pair{first} << 32 | second; }

// The Kullback-Leibler divergence of a term's labels from the usual ones. Four texts of the usual
// kind are counted in, so that one or two texts prove little.
double lopsidedness(std::span<const float> counts, double texts, std::span<const double> usual) {
  constexpr double made_up = 4;
  // Most labels have no text with the term, and are summed at once.
  double rest = 1;
  double divergence = 0;
  for (std::size_t label = 0; label < counts.size(); ++label) {
    if (counts[label] == 0) continue;
    const double share = (counts[label] + made_up * usual[label]) / (texts + made_up);
    divergence += share * std::log(share / usual[label]);
    rest -= share;
  }
  return divergence + rest * std::log(made_up / (texts + made_up));
}

}  // namespace

struct Terms::PairTable {
  std::vector<Pair> list;
  absl::flat_hash_map<Pair, Id> terms;
};

Terms::Terms(Index words, std::vector<Pair> pairs) : words_(words) {
  PairTable table{std::move(pairs), {}};
  table.terms.reserve(table.list.size());
  for (auto term = static_cast<Id>(words); const Pair pair : table.list) table.terms[pair] = term++;
  pairs_ = std::make_shared<const PairTable>(std::move(table));
}

std::span<const Terms::Pair> Terms::pairs() const {
  return pairs_ ? pairs_->list : std::span<const Pair>();
}

Terms Terms::of(const Corpus& corpus, Index most_pairs) {
  struct Seen {
    Id texts = 0;
    Id last_text = -1;
  };
  constexpr Index most_counted = 20'000'000;
  absl::flat_hash_map<Pair, Seen> seen;
  seen.reserve(std::min<Index>(corpus.size(), 200'000));
  Id number = 0;
  Index least = 2;
  for (const Range part : corpus.parts({0, most_pairs > 0 ? corpus.size() : 0})) {
    for (const std::vector<Id>& text : corpus.texts(part)) {
      for (std::size_t i = 1; i < text.size(); ++i) {
        Seen& pair = seen[pair_of(text[i - 1], text[i])];
        if (std::exchange(pair.last_text, number) != number) ++pair.texts;
      }
      ++number;
    }
    for (; std::ssize(seen) > most_counted; ++least)
      absl::erase_if(seen, [&](const auto& one) { return one.second.texts < least; });
  }
  std::vector<std::pair<Index, Pair>> shared;
  for (const auto& [pair, count] : seen) {
    if (count.texts >= 2) shared.emplace_back(-count.texts, pair);
  }
  std::ranges::sort(shared);
  shared.resize(std::min(std::ssize(shared), most_pairs));
  std::vector<Pair> pairs;
  for (const auto& [count, pair] : shared) pairs.push_back(pair);
  return {corpus.vocabulary().size(), std::move(pairs)};
}

void Terms::weigh(const Corpus& corpus, Index texts) {
  const Index labels = corpus.labels().size();
  weights.resize(words_ + pairs().size());
  std::vector<float> by_label(weights.size() * labels);  // The texts that have each term.
  std::vector<double> usual(labels, 1);
  Index number = 0;
  for (const Range part : corpus.parts({0, corpus.size()})) {
    const nn::Entries found = counts(corpus.texts(part));
    for (Index i = 0; const Id label : corpus.labels_in(part)) {
      if (number++ >= texts) break;
      for (Index at = found.starts[i]; at < found.starts[i + 1]; ++at)
        ++by_label[found.columns[at] * labels + label];
      usual[label] += static_cast<double>(found.starts[i + 1] - found.starts[i]);
      ++i;
    }
  }
  const double total = std::reduce(usual.begin(), usual.end());
  for (double& share : usual) share /= total;

  nn::parallel_ranges(std::ssize(weights), 50 + labels, [&](Index first, Index last) {
    for (Index term = first; term < last; ++term) {
      const auto own = std::span(by_label).subspan(term * labels, labels);
      const double having = std::reduce(own.begin(), own.end());
      const double rarity = 1 + std::log(static_cast<double>(1 + texts) / (1 + having));
      weights[term] =
          static_cast<float>(rarity * std::sqrt(0.05 + lopsidedness(own, having, usual)));
    }
  });
}

// Each text's terms in the order in which they first come, and how often.
nn::Entries Terms::counts(const Texts& texts) const {
  nn::Entries found;
  std::vector<Id> places(words_ + pairs().size(), -1);  // Where each term was last put.
  const auto count = [&](Id term) {
    if (places[term] < found.starts.back()) {
      places[term] = static_cast<Id>(found.columns.size());
      found.add(term, 0);
    }
    ++found.weights[places[term]];
  };
  for (const std::vector<Id>& text : texts) {
    for (std::size_t i = 0; i < text.size(); ++i) {
      count(text[i]);
      if (i == 0) continue;
      const auto pair = pairs_->terms.find(pair_of(text[i - 1], text[i]));
      if (pair != pairs_->terms.end()) count(pair->second);
    }
    found.end_row();
  }
  return found;
}

nn::Tensor Terms::bags(const Texts& texts) const {
  nn::Entries rows = counts(texts);
  for (std::size_t row = 0; row < texts.size(); ++row) {
    double squares = 0;
    for (Index at = rows.starts[row]; at < rows.starts[row + 1]; ++at) {
      float& value = rows.weights[at];
      value = (value == 1 ? 1 : 1 + std::log(value)) * weights[rows.columns[at]];
      squares += value * value;
    }
    const auto length = static_cast<float>(std::sqrt(squares));
    for (Index at = rows.starts[row]; at < rows.starts[row + 1]; ++at) rows.weights[at] /= length;
  }
  return {{std::ssize(texts), std::ssize(weights)}, std::move(rows)};
}

}  // namespace models
