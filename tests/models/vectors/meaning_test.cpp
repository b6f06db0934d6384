#include <algorithm>
#include <cmath>

#include "models/evaluate/scores.hpp"
#include "models/project/align.hpp"
#include "models/project/pca.hpp"
#include "models/query/neighbours.hpp"
#include "nn/cpu/parallel.hpp"
#include "tests/models/vectors/sample.hpp"
#include "tests/support/catch.hpp"

namespace {
using namespace models;
using nn::Index;
using testing::random_vectors;
using testing::vectors_of;

const auto royals = vectors_of({"man", "woman", "king", "queen", "King", "nothing"},
                               {1, 0, 0, 0, 2, 0, 3, 0, 3, 0, 1, 1, -1, 2, 1, 0, 0, 0});

// Turns each row in the planes of neighbouring axes, and mirrors it.
std::vector<float> turned(const WordVectors& vectors) {
  std::vector<float> values(vectors.values().begin(), vectors.values().end());
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (i % vectors.dimensions() == 0) continue;
    const float x = values[i - 1];
    values[i - 1] = 0.6F * x + 0.8F * values[i];
    values[i] = 0.8F * x - 0.6F * values[i];
  }
  return values;
}

float largest_difference(std::span<const float> a, std::span<const float> b) {
  REQUIRE(a.size() == b.size());
  float largest = 0;
  for (std::size_t i = 0; i < a.size(); ++i) largest = std::max(largest, std::abs(a[i] - b[i]));
  return largest;
}

}  // namespace

TEST_CASE("a view of fewer rows than words knows only those") {
  const WordVectors view(royals.vocabulary(), royals.values().first(6), 3);
  CHECK(view.row(1).data() == royals.row(1).data());
  CHECK(view.find("woman") == 1);
  CHECK_FALSE(view.find("king"));
  CHECK_THROWS(WordVectors(royals.vocabulary(), royals.values(), 1));
}

TEST_CASE("neighbours are ranked by cosine, without the word, ties by row") {
  std::vector<Index> rows;
  for (const auto& neighbour : nearest(royals, 0, 100)) rows.push_back(neighbour.row);
  CHECK(rows == std::vector<Index>{2, 1, 3, 5, 4});
  CHECK(nearest(royals, 0, 1)[0].similarity == Approx(std::sqrt(0.5)));
  CHECK(nearest(vectors_of({"a", "b"}, {3e38F, 3e38F, 1e-44F, 1e-44F}), 0, 1)[0].similarity == 1);
}

TEST_CASE("a batch of queries finds what sorting every cosine finds") {
  const auto vectors = random_vectors(600, GENERATE(5, 50));
  std::vector<Query> queries;
  for (Index row = 0; row < 270; ++row) queries.push_back({{row}});
  const auto lists = nearest_to_each(vectors, queries, 10);
  for (Index row = 0; row < 270; ++row) {
    std::vector<std::pair<float, Index>> all;
    for (Index other = 0; other < vectors.size(); ++other) {
      if (other != row) all.emplace_back(-cosine(vectors.row(row), vectors.row(other)), other);
    }
    std::ranges::sort(all);
    for (int i = 0; i < 10; ++i) {
      REQUIRE(lists[row][i].row == all[i].second);
      REQUIRE(lists[row][i].similarity == Approx(-all[i].first));
    }
  }
}

TEST_CASE("3CosMul divides by the subtracted words") {
  const std::vector<Term> terms{{2}, {0, true}, {1}};
  const auto best = nearest(royals.first(4), terms, 1, Combination::multiply);
  CHECK(best[0].row == 3);
  CHECK(best[0].similarity == Approx(0.75 * (1 + std::sqrt(0.5)) / 2 / (0.5 + 1e-6)));
}

TEST_CASE("analogies ignore case, and count what they skip") {
  const Analogies set{{{"royal", {{"MAN", "King", "woman", "queen"}, {"man", "king", "a", "b"}}},
                       {"wrong", {{"man", "king", "woman", "nothing"}}}}};
  const auto result = score(royals, set);
  CHECK(result.sections[0].correct == 1);  // "King" is nearer, but is a word of the question.
  CHECK(result.sections[0].coverage() == 0.5);
  CHECK(result.total.accuracy() == 0.5);
  CHECK(result.total.questions == 3);
  CHECK(score(royals, set, {3}).total.answered == 0);
}

TEST_CASE("the batched analogy scorer gives the answers of single queries") {
  const auto vectors = random_vectors(600, 9);
  nn::Random random(2);
  Analogies set{{{"all"}}};
  for (int i = 0; i < 1100; ++i) {
    const std::vector<Term> terms{
        {random.below(200), true}, {200 + random.below(200)}, {400 + random.below(200)}};
    const auto word = [&](Index row) { return std::string(vectors.word(row)); };
    set.sections[0].questions.push_back({word(terms[0].row), word(terms[1].row), word(terms[2].row),
                                         word(nearest(vectors, terms, 2)[i % 2].row)});
  }
  const nn::Threads threads(GENERATE(1, 3));
  CHECK(score(vectors, set).total.correct == 550);
}

TEST_CASE("pair scores average tied ranks") {
  const auto vectors = vectors_of({"x", "É", "b", "c", "d"}, {1, 0, 0, 1, 3, 4, 4, 3, 1, 0});
  const auto result = score(
      vectors,
      WordPairs{{"x", "e\u0301", 1}, {"x", "b", 2}, {"x", "c", 2}, {"X", "d", 5}, {"x", "?"}});
  CHECK(result.coverage() == 0.8);
  CHECK(result.pearson == Approx(1.8 / std::sqrt(9 * 0.56)));
  CHECK(result.spearman == Approx(4.5 / std::sqrt(4.5 * 5)));
  CHECK(std::isnan(score(vectors, WordPairs{{"x", "b", 1}}).spearman));
}

TEST_CASE("PCA finds the axes of a tilted cross") {
  const Index width = GENERATE(3, 7);  // Fewer columns than rows, and more.
  std::vector<float> values(4 * width, 1);
  const float cross[4][2]{{6, -8}, {-6, 8}, {4, 3}, {-4, -3}};
  for (Index i = 0; i < 8; ++i) values[i / 2 * width + i % 2] += cross[i / 2][i % 2];
  const auto pca = fit_pca(values, width, 3);
  CHECK(pca.explained[0] == Approx(0.8));
  CHECK(pca.explained[1] == Approx(0.2));
  CHECK(pca.explained[2] == 0);
  const std::vector<float> places{-10, 0, 0, 10, 0, 0, 0, 5, 0, 0, -5, 0};
  CHECK(largest_difference(pca.project(values), places) < 1e-5);
}

TEST_CASE("PCA of rows that do not vary puts them at the origin") {
  const std::vector<float> values(GENERATE(3, 6, 30), 0.1F);
  const auto places = fit_pca(values, 3).project(values);
  CHECK(std::ranges::count(places, 0) == std::ssize(values) / 3 * 2);
}

TEST_CASE("alignment recovers a rotation, and finds a changed meaning") {
  const auto source = random_vectors(5000, 12);
  auto values = turned(source);
  const auto target = WordVectors::owning(source.vocabulary(), values, 12);
  const auto exact = align(source, target, shared_words(source, target));
  CHECK(largest_difference(exact.rotated.values(), values) < 1e-4);

  std::ranges::copy(target.row(7), values.begin() + 4321 * 12);
  const auto changed = WordVectors::owning(source.vocabulary(), values, 12);
  const auto moved = align(source, changed, shared_words(source, changed)).matches;
  CHECK(moved[0].source == 4321);
  CHECK(moved[1].similarity > 0.999);
}

TEST_CASE("alignment on few words still keeps every angle") {
  const auto source = random_vectors(30, 12);
  const auto target = WordVectors::owning(source.vocabulary(), turned(source), 12);
  const auto [rotated, matches] = align(source, target, {{0, 0}, {1, 1}, {2, 2}});
  CHECK(matches[0].similarity == Approx(1));
  CHECK(unit_scale(rotated.row(20)) == Approx(unit_scale(source.row(20))));
  CHECK(cosine(rotated.row(20), rotated.row(21)) == Approx(cosine(source.row(20), source.row(21))));
  CHECK_THROWS_WITH(align(source, target, {}), contains("no words"));
  CHECK_THROWS_WITH(align(source, royals, {{0, 0}}), contains("12 dimensions"));
}
