#include "models/evaluate/scores.hpp"

namespace models {
namespace {

// The rows of the words of a set of questions.
struct TestWords {
  TestWords(const TrainedModel& model, ScoreOptions given)
      // Folding the case of every word takes long, and only tells which of them must not be built.
      : lexicon(model.ngrams ? model : model.with_only(model.vectors.first(given.restrict))),
        options(given) {}

  // Gives -1 for an unknown word, and keeps the first few of those.
  Index look_up(const std::string& word, bool may_build = true) {
    auto row = options.ignores_case ? lexicon.caseless().find(word) : lexicon.vectors().find(word);
    if (!row && options.ignores_case) row = lexicon.find_spelled(word);
    if (row >= options.restrict) {
      row.reset();
    } else if (!row && may_build && options.builds_unseen && lexicon.build(word)) {
      row = lexicon.find_or_build(word);
    }
    if (!row && unknown.size() < 8 && std::ranges::count(unknown, word) == 0)
      unknown.push_back(word);
    return row.value_or(-1);
  }

  // Notes which of an answered item's words were built.
  void count(std::span<const Index> rows) {
    for (const Index row : rows) {
      if (row >= lexicon.vectors().size()) built_rows.insert(row);
    }
  }

  Lexicon lexicon;
  ScoreOptions options;
  std::vector<std::string> unknown;
  std::set<Index> built_rows;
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

AnalogyScore score(const TrainedModel& model, const Analogies& analogies, ScoreOptions options) {
  TestWords known(model, options);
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

  const std::vector<Index> earliest =
      options.ignores_case ? known.lexicon.caseless().earliest() : std::vector<Index>();
  const auto found = nearest_to_each(known.lexicon.vectors(), queries, 1,
                                     {.same_as = earliest, .limit = options.restrict});
  const auto word_of = [&](Index row) { return earliest.empty() ? row : earliest[row]; };
  for (std::size_t i = 0; i < found.size(); ++i) {
    const auto [section, question, answer] = asked[i];
    const bool is_right = !found[i].empty() && word_of(found[i][0].row) == answer;
    result.verdicts[question] = is_right;
    for (auto* counts : {&result.sections[section], &result.total}) {
      ++counts->answered;
      if (is_right) ++counts->correct;
    }
  }
  return result;
}

PairScore score(const TrainedModel& model, const WordPairs& pairs, ScoreOptions options) {
  TestWords known(model, options);
  const WordVectors& vectors = known.lexicon.vectors();
  std::vector<double> ratings;
  std::vector<double> cosines;
  Index answered = 0;
  for (const auto& pair : pairs) {
    const Index first = known.look_up(pair.first);
    const Index second = known.look_up(pair.second);
    const bool is_known = first >= 0 && second >= 0;
    if (!is_known && !options.counts_unknown) continue;
    answered += is_known ? 1 : 0;
    ratings.push_back(pair.rating);
    if (is_known) known.count(std::array{first, second});
    cosines.push_back(is_known ? cosine(vectors.row(first), vectors.row(second)) : 0);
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
