#include "models/vectors/scores.hpp"

#include <unicode/normalizer2.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "models/vectors/neighbours.hpp"
#include "nn/base/error.hpp"

namespace models {
namespace {
using nn::Index;

// One spelling for all that differ only in case, or in how their accents are encoded.
std::string folded(std::string_view word) {
  std::string result;
  if (std::ranges::all_of(word, [](char byte) { return (byte & 0x80) == 0; })) {
    for (const char byte : word) result += byte >= 'A' && byte <= 'Z' ? byte + ('a' - 'A') : byte;
    return result;
  }
  UErrorCode status = U_ZERO_ERROR;
  const auto* nfc = icu::Normalizer2::getNFCInstance(status);
  if (nfc == nullptr) throw nn::Error("ICU has no normalisation data: {}", u_errorName(status));
  return nfc->normalize(icu::UnicodeString::fromUTF8(word).foldCase(), status).toUTF8String(result);
}

// Finds words whatever their case.
class Caseless {
 public:
  explicit Caseless(const WordVectors& vectors) {
    std::vector<std::string> words(vectors.size());
    for (Index i = 0; i < vectors.size(); ++i) words[i] = folded(vectors.word(i));
    folded_ = Vocabulary(std::move(words));
  }

  std::optional<Index> find(std::string_view word) const { return folded_.find(folded(word)); }

  // For each row, the one that `find` gives for its word.
  std::vector<Index> earliest() const {
    std::vector<Index> rows;
    for (const std::string& word : folded_.words()) rows.push_back(*folded_.find(word));
    return rows;
  }

 private:
  Vocabulary folded_;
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

AnalogyScore score(const WordVectors& vectors, const Analogies& analogies, Index restrict) {
  const auto candidates = vectors.first(restrict);
  const Caseless words(candidates);
  AnalogyScore result;
  std::vector<Query> queries;
  std::vector<std::pair<std::size_t, Index>> sections_and_answers;
  for (const auto& section : analogies.sections) {
    for (const auto& spelled : section.questions) {
      std::array<Index, 4> rows{};
      for (std::size_t k = 0; k < 4; ++k) rows[k] = words.find(spelled[k]).value_or(-1);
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
  std::vector<double> ratings;
  std::vector<double> cosines;
  for (const auto& pair : pairs) {
    const auto first = words.find(pair.first);
    const auto second = words.find(pair.second);
    if (!first || !second) continue;
    ratings.push_back(pair.rating);
    cosines.push_back(cosine(vectors.row(*first), vectors.row(*second)));
  }
  const bool ordered = std::ranges::none_of(cosines, [](double one) { return std::isnan(one); });
  return {correlation(ratings, cosines),
          ordered ? correlation(ranks(ratings), ranks(cosines)) : NAN, std::ssize(ratings),
          std::ssize(pairs)};
}

}  // namespace models
