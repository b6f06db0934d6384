// Planted changes of meaning are found, and two halves of one corpus have none.
#include "models/project/drift.hpp"

#include "tests/models/runs.hpp"

using namespace testing;
using nn::Index;

namespace {

// 30 topics of 20 words, from frequent to rare. `swaps` exchanges two pairs of words.
models::WordVectors trained(int seed, bool swaps) {
  const std::map<std::string, std::string> swapped{
      {"t3_0", "t9_0"}, {"t9_0", "t3_0"}, {"t5_8", "t7_8"}, {"t7_8", "t5_8"}};
  nn::Random random(seed);
  const auto records = [&](const models::AddRecord& add) {
    for (int line = 0; line < 24'000; ++line) {
      const Index topic = random.below(30);
      std::vector<std::string> tokens;
      for (int i = 0; i < 10; ++i) {
        const auto rank = static_cast<int>(20 * std::pow(random.uniform(), 3));
        const auto word =
            fmt::format("t{}_{}", random.below(4) == 0 ? random.below(30) : topic, rank);
        tokens.push_back(swaps && swapped.contains(word) ? swapped.at(word) : word);
      }
      add(tokens);
    }
  };
  models::Training training(
      changed({}, {"model.dimensions=40", fmt::format("training.seed={}", seed)}),
      {.records = records});
  training.run();
  return training.word_vectors();
}

std::set<std::string> moved_words(const models::WordVectors& source,
                                  const models::WordVectors& target) {
  const auto [rotated, matches] = align(source, target, shared_words(source, target));
  std::set<std::string> words;
  for (const auto& drift : find_drift(rotated, target, matches))
    words.emplace(source.word(drift.match.source));
  return words;
}

}  // namespace

TEST_CASE("only the words that changed are said to have moved") {
  const int seed = GENERATE(1, 4, 7);
  const auto first = trained(seed, false);
  CHECK(moved_words(first, trained(seed + 1, false)).empty());
  CHECK(moved_words(first, trained(seed + 2, true)) ==
        std::set<std::string>{"t3_0", "t9_0", "t5_8", "t7_8"});
}
