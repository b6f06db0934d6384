#include "models/evaluate/scores.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "models/query/caseless.hpp"
#include "models/query/neighbours.hpp"
#include "nn/base/error.hpp"

namespace models {
namespace {
using nn::Index;

// The first `restrict` words, and guests for those that the vectors lack but can build.
class Examinee {
 public:
  Examinee(const WordVectors& all, Index restrict, bool ignores_case)
      : vectors(all.first(restrict)), words(vectors, ignores_case) {
    if (all.ngrams()) all_words_.emplace(all, ignores_case);
  }

  // Gives -1 for an unknown word, and keeps the first few of those.
  Index look_up(const std::string& word, bool may_build = true) {
    auto row = words.find(word);
    if (!row && may_build && all_words_ && !all_words_->find(word)) {
      if (!built_.contains(word)) built_[word] = vectors.build(word);
      row = built_[word];
    }
    if (!row && unknown.size() < 8 && std::ranges::count(unknown, word) == 0)
      unknown.push_back(word);
    return row.value_or(-1);
  }

  // Notes which of an answered item's words were built.
  void count(std::span<const Index> rows) {
    for (const Index row : rows) {
      if (row >= vectors.size()) built_rows.insert(row);
    }
  }

  WordVectors vectors;
  Caseless words;
  std::vector<std::string> unknown;
  std::set<Index> built_rows;

 private:
  std::optional<Caseless> all_words_;
  std::map<std::string, std::optional<Index>> built_;
};

double correlation(std::span<const double> x, std::span<const double> y) {
  const auto varies = [](auto values) {
    return std::ranges::adjacent_find(values, std::not_equal_to()) != values.end();
  };
  if (!varies(x) || !varies(y)) return NAN;
  const double x_mean = std::reduce(x.begin(), x.end()) / x.size();
  const double y_mean = std::reduce(y.begin(), y.end()) / y.size();
  double xy = 0;
  double xx = 0;
  double yy = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    xy += (x[i] - x_mean) * (y[i] - y_mean);
    xx += (x[i] - x_mean) * (x[i] - x_mean);
    yy += (y[i] - y_mean) * (y[i] - y_mean);
  }
  return xy / std::sqrt(xx * yy);
}

// Equal values share the mean of their ranks.
std::vector<double> ranks(std::vector<double> values) {
  auto sorted = values;
  std::ranges::sort(sorted);
  for (double& value : values) {
    const auto [first, last] = std::ranges::equal_range(sorted, value);
    value = static_cast<double>((first - sorted.begin()) + (last - sorted.begin())) / 2;
  }
  return values;
}

}  // namespace

AnalogyScore score(const WordVectors& vectors, const Analogies& analogies, Index restrict,
                   bool ignores_case) {
  Examinee known(vectors, restrict, ignores_case);
  AnalogyScore result;
  std::vector<Query> queries;
  struct Asked {
    std::size_t section;
    std::size_t question;
    Index answer;
  };
  std::vector<Asked> asked;
  for (const auto& section : analogies.sections) {
    for (const auto& spelled : section.questions) {
      std::array<Index, 4> rows{};
      for (std::size_t k = 0; k < 4; ++k) rows[k] = known.look_up(spelled[k], k < 3);
      result.verdicts.emplace_back();
      if (std::ranges::min(rows) < 0) continue;
      known.count(rows);
      queries.push_back({{rows[1]}, {rows[0], true}, {rows[2]}});
      asked.push_back({result.sections.size(), result.verdicts.size() - 1, rows[3]});
    }
    result.sections.push_back({.name = section.name, .questions = std::ssize(section.questions)});
    result.total.questions += std::ssize(section.questions);
  }

  result.unknown = known.unknown;
  result.built = std::ssize(known.built_rows);

  const std::vector<Index> earliest = known.words.earliest();
  const auto found = nearest_to_each(known.vectors, queries, 1, {.same_as = earliest});
  for (std::size_t i = 0; i < found.size(); ++i) {
    const auto [section, question, answer] = asked[i];
    const bool is_right = !found[i].empty() && earliest[found[i][0].row] == answer;
    result.verdicts[question] = is_right;
    for (auto* counts : {&result.sections[section], &result.total}) {
      ++counts->answered;
      if (is_right) ++counts->correct;
    }
  }
  return result;
}

PairScore score(const WordVectors& vectors, const WordPairs& pairs, Index restrict,
                bool ignores_case, bool counts_unknown) {
  Examinee known(vectors, restrict, ignores_case);
  std::vector<double> ratings;
  std::vector<double> cosines;
  Index answered = 0;
  for (const auto& pair : pairs) {
    const Index first = known.look_up(pair.first);
    const Index second = known.look_up(pair.second);
    const bool is_known = first >= 0 && second >= 0;
    if (!is_known && !counts_unknown) continue;
    answered += is_known ? 1 : 0;
    ratings.push_back(pair.rating);
    if (is_known) known.count(std::array{first, second});
    cosines.push_back(is_known ? cosine(known.vectors.row(first), known.vectors.row(second)) : 0);
  }
  const bool ordered = std::ranges::none_of(cosines, [](double one) { return std::isnan(one); });
  return {correlation(ratings, cosines),
          ordered ? correlation(ranks(ratings), ranks(cosines)) : NAN,
          answered,
          std::ssize(pairs),
          known.unknown,
          std::ssize(known.built_rows)};
}

}  // namespace models
