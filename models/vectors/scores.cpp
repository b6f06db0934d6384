#include "models/vectors/scores.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "models/vectors/caseless.hpp"
#include "models/vectors/neighbours.hpp"
#include "nn/base/error.hpp"

namespace models {
namespace {
using nn::Index;

// Gives -1 for an unknown word, and keeps the first few of those.
Index look_up(const Caseless& words, const std::string& word, std::vector<std::string>& unknown) {
  const auto row = words.find(word);
  if (!row && unknown.size() < 8 && std::ranges::count(unknown, word) == 0) unknown.push_back(word);
  return row.value_or(-1);
}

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

AnalogyScore score(const WordVectors& vectors, const Analogies& analogies, Index restrict) {
  const auto candidates = vectors.first(restrict);
  const Caseless words(candidates);
  AnalogyScore result;
  std::vector<Query> queries;
  std::vector<std::pair<std::size_t, Index>> sections_and_answers;
  for (const auto& section : analogies.sections) {
    for (const auto& spelled : section.questions) {
      std::array<Index, 4> rows{};
      for (std::size_t k = 0; k < 4; ++k) rows[k] = look_up(words, spelled[k], result.unknown);
      if (std::ranges::min(rows) < 0) continue;
      queries.push_back({{rows[1]}, {rows[0], true}, {rows[2]}});
      sections_and_answers.emplace_back(result.sections.size(), rows[3]);
    }
    result.sections.push_back({.name = section.name, .questions = std::ssize(section.questions)});
    result.total.questions += std::ssize(section.questions);
  }

  const std::vector<Index> earliest = words.earliest();
  const auto found = nearest_to_each(candidates, queries, 1, Combination::add, earliest);
  for (std::size_t i = 0; i < found.size(); ++i) {
    const auto [section, answer] = sections_and_answers[i];
    for (auto* counts : {&result.sections[section], &result.total}) {
      ++counts->answered;
      if (!found[i].empty() && earliest[found[i][0].row] == answer) ++counts->correct;
    }
  }
  return result;
}

PairScore score(const WordVectors& vectors, const WordPairs& pairs, Index restrict) {
  const Caseless words(vectors.first(restrict));
  std::vector<std::string> unknown;
  std::vector<double> ratings;
  std::vector<double> cosines;
  for (const auto& pair : pairs) {
    const Index first = look_up(words, pair.first, unknown);
    const Index second = look_up(words, pair.second, unknown);
    if (first < 0 || second < 0) continue;
    ratings.push_back(pair.rating);
    cosines.push_back(cosine(vectors.row(first), vectors.row(second)));
  }
  const bool ordered = std::ranges::none_of(cosines, [](double one) { return std::isnan(one); });
  return {correlation(ratings, cosines),
          ordered ? correlation(ranks(ratings), ranks(cosines)) : NAN, std::ssize(ratings),
          std::ssize(pairs), unknown};
}

}  // namespace models
