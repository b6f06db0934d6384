#include "models/vectors/scores.hpp"

#include <unicode/normalizer2.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "models/vectors/neighbours.hpp"
#include "nn/error.hpp"
#include "nn/parallel.hpp"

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

  // The row that `find` gives for this row's word.
  Index earliest(Index row) const { return *folded_.find(folded_.word(row)); }

 private:
  Vocabulary folded_;
};

struct Question {
  std::array<Index, 4> rows{};
  std::size_t section = 0;
  Index answer = -1;
  float best = -INFINITY;
};

// A candidate's score, cos b - cos a + cos c, is linear in the three words, and questions share
// their words. So the product is taken once for each word, not for each question.
void answer(std::span<Question> questions, const WordVectors& vectors, const Caseless& words,
            std::span<const float> scales) {
  std::vector<Index> asked;
  for (const auto& one : questions) asked.insert(asked.end(), &one.rows[0], &one.rows[3]);
  std::ranges::sort(asked);
  asked.erase(std::ranges::unique(asked).begin(), asked.end());
  const auto units = unit_rows(vectors, asked);
  std::vector<std::array<Index, 3>> slots(questions.size());
  for (std::size_t q = 0; q < questions.size(); ++q) {
    for (std::size_t k = 0; k < 3; ++k) {
      slots[q][k] = std::ranges::lower_bound(asked, questions[q].rows[k]) - asked.begin();
    }
  }

  constexpr Index block = 256;
  std::vector<float> cosines(asked.size() * block);
  for (Index first = 0; first < vectors.size(); first += block) {
    const Index count = std::min(block, vectors.size() - first);
    const nn::MatrixView candidates{vectors.row(first).data(), count, vectors.dimensions()};
    nn::multiply({units.data(), std::ssize(asked), vectors.dimensions()}, candidates.transposed(),
                 cosines.data());
    for (Index i = 0; i < std::ssize(asked); ++i) {
      for (Index j = 0; j < count; ++j) cosines[i * count + j] *= scales[first + j];
    }
    for (std::size_t q = 0; q < questions.size(); ++q) {
      auto& [rows, section, answer, best] = questions[q];
      const float* a = &cosines[slots[q][0] * count];
      const float* b = &cosines[slots[q][1] * count];
      const float* c = &cosines[slots[q][2] * count];
      int better = 0;  // Few blocks hold a better answer, and this loop vectorises.
      for (Index j = 0; j < count; ++j) better |= static_cast<int>(b[j] - a[j] + c[j] > best);
      for (Index j = 0; j < count && better != 0; ++j) {
        if (!(b[j] - a[j] + c[j] > best)) continue;
        const Index word = words.earliest(first + j);
        if (word == rows[0] || word == rows[1] || word == rows[2]) continue;
        best = b[j] - a[j] + c[j];
        answer = word;
      }
    }
  }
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
  std::vector<Question> questions;
  for (const auto& section : analogies.sections) {
    for (const auto& spelled : section.questions) {
      Question question{.section = result.sections.size()};
      for (std::size_t k = 0; k < 4; ++k) question.rows[k] = words.find(spelled[k]).value_or(-1);
      if (std::ranges::min(question.rows) >= 0) questions.push_back(question);
    }
    result.sections.push_back({.name = section.name, .questions = std::ssize(section.questions)});
    result.total.questions += std::ssize(section.questions);
  }

  std::vector<float> scales(candidates.size());
  for (Index i = 0; i < candidates.size(); ++i) scales[i] = unit_scale(candidates.row(i));
  constexpr Index batch = 1024;
  nn::parallel_for(nn::divide_up(std::ssize(questions), batch), [&](Index i) {
    const auto rest = std::span(questions).subspan(i * batch);
    answer(rest.first(std::min(batch, std::ssize(rest))), candidates, words, scales);
  });

  for (const auto& question : questions) {
    for (auto* counts : {&result.sections[question.section], &result.total}) {
      ++counts->answered;
      if (question.answer == question.rows[3]) ++counts->correct;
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
