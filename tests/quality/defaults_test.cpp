// A floor under what the defaults learn. Each lies several times the spread of seeds below what
// docs/performance.md reports, so that only a real loss reaches it.
#include <nlohmann/json.hpp>

#include "tests/apps/runs.hpp"

using namespace testing;

namespace {

// The share of analogies, and the correlations with WordSim and SimLex.
std::array<double, 3> scores(const std::string& lines) {
  const Scratch scratch;
  const std::string sets = data_file("data/eval").string();
  const Outcome outcome = scratch.run(fmt::format(
      "gzip -dc {0} | head -n {1} | train --corpus - --out o >&2; vectors evaluate o --json "
      "--restrict 30000 "
      "--analogies {2}/questions-words.txt --pairs {2}/wordsim353.tsv {2}/simlex999.txt",
      data_file("data/bench/english.txt.gz").string(), lines, sets));
  const auto json = nlohmann::json::parse(outcome.out);
  return {json["analogies"][0]["total"]["accuracy"], json["pairs"][0]["spearman"],
          json["pairs"][1]["spearman"]};
}

}  // namespace

TEST_CASE("the defaults tell the topics of a made-up corpus apart") {
  const Scratch scratch;
  scratch.write("text", topic_text(2000, 50, 10, 2));
  const Outcome outcome = scratch.run(
      "train --corpus text --out o >&2; vectors similar o --all --top 10 --out - | "
      "awk 'NR > 1 { right += substr($1, 1, 1) == substr($3, 1, 1) } END { print right / (NR - 1) "
      "}'");
  CHECK(std::stod(outcome.out) > 0.99);
}

TEST_CASE("the defaults on the benchmark corpus", "[data]") {
  const auto [analogies, wordsim, simlex] = scores("200000");
  CHECK(analogies > 0.455);
  CHECK(wordsim > 0.68);
  CHECK(simlex > 0.295);
}

TEST_CASE("the defaults on its first million tokens", "[data]") {
  const auto [analogies, wordsim, simlex] = scores("13000");
  CHECK(analogies > 0.07);
  CHECK(wordsim > 0.45);
  CHECK(simlex > 0.17);
}
