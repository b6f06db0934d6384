// Vectors for texts, and neighbours in bulk.
#include <nlohmann/json.hpp>
#include <set>
#include <sstream>

#include "models/formats/load.hpp"
#include "models/query/neighbours.hpp"
#include "tests/apps/runs.hpp"

using namespace testing;

namespace {

struct Trained : Scratch {
  Trained() {
    write("text", topic_text(600, 10, 8, 3));
    REQUIRE(run(train + R"(--set 'corpus.stop_words=["the"]' --out o)").status == 0);
  }

  std::string output(const std::string& command) const {
    const Outcome outcome = run(command);
    INFO(outcome.err);
    REQUIRE(outcome.status == 0);
    return outcome.out;
  }
};

}  // namespace

TEST_CASE_METHOD(Trained, "embed writes a row for every record, which no other record changes") {
  write("lines", "\nThe a1, a2.\nunheard of\nb1 b2 b3\nthe\na3 a4\n\n");
  CHECK_THAT(output("vectors embed o --corpus lines --out lines.bin"),
             contains("wrote 7 rows") && contains("4 of them had no known word"));
  const auto rows = models::load_vectors(*this / "lines.bin");
  for (const int empty : {0, 2, 4, 6}) CHECK(models::unit_scale(rows.row(empty)) == 0);
  CHECK(models::cosine(rows.row(1), rows.row(5)) > 0.9);
  CHECK(models::cosine(rows.row(1), rows.row(3)) < 0);

  write("table.csv", "id,text\n1,a3 a4\n2,\n3,\"a1\n<b>a2</b>\"\n");
  output(
      "vectors embed o --corpus table.csv --column text --out table.npy; printf 'x\\ny\\nz\\n' "
      ">table.vocab");
  const auto cells = models::load_vectors(*this / "table.npy");
  CHECK(std::ranges::equal(cells.row(0), rows.row(5)));
  CHECK(std::ranges::equal(cells.row(2), rows.row(1)));

  const auto said = nn::Json::parse(output("vectors similarity o 'The a1, a2.' 'b1 b2 b3' --json"));
  CHECK(said["similarity"] == Approx(models::cosine(rows.row(1), rows.row(3))));
  const auto nearest = nn::Json::parse(output("vectors similar o 'the b1 b2' --top 8 --json"));
  for (const auto& one : nearest["neighbours"])
    CHECK_THAT(one["word"], contains("b") && !contains("b1") && !contains("b2"));

  CHECK_THAT(output("echo the | vectors embed o --corpus - --out none.npy"),
             contains("wrote 1 rows"));
  check_refusal(run("vectors embed o --corpus lines --out lines --to text --overwrite"),
                "is an input");
}

TEST_CASE_METHOD(Trained, "--all gives every word the neighbours that it gets alone") {
  write("list", "\uFEFFa1\r\n\r\nB2 \r\nc9\r\nunheard\r\na1");
  const std::string limit = GENERATE("", "--among list", "--min-count 100");
  std::istringstream table(output("vectors similar o --all --top 2 --out - " + limit));
  std::string line;
  std::getline(table, line);
  CHECK(line == "word\trank\tneighbour\tsimilarity");
  const auto vectors = models::load_vectors(*this / "o");
  const auto is_allowed = [&](nn::Index row) {
    if (limit.ends_with("list"))
      return std::set<std::string_view>{"a1", "b2", "c9"}.contains(vectors.word(row));
    return limit.empty() || vectors.vocabulary().count(row) >= 100;
  };
  for (nn::Index row = 0; row < vectors.size(); ++row) {
    int rank = 0;
    for (const auto [other, similarity] : nearest(vectors, row, vectors.size())) {
      if (!is_allowed(other) || ++rank > 2) continue;
      std::getline(table, line);
      CHECK(line == fmt::format("{}\t{}\t{}\t{:.6f}", vectors.word(row), rank, vectors.word(other),
                                similarity));
    }
  }
  CHECK_FALSE(std::getline(table, line));
  CHECK(output("vectors convert o - --to glove --words list | cut -d' ' -f1") == "a1\nb2\nc9\n");
}

TEST_CASE("a table of neighbours holds any word as text") {
  const Scratch scratch;
  scratch.write("v.txt", "=1+1 1 0\nsay\"s 1 1\n");
  CHECK_THAT(scratch.run("vectors similar v.txt --all --out -").out,
             contains("'=1+1\t1\t\"say\"\"s\"\t0.707107\n"));
  check_refusal(scratch.run("vectors similar v.txt --all --out - --min-count 2"), "has no counts");
}

TEST_CASE("queries, scores and --explain show what subwords did") {
  const Scratch scratch;
  CHECK_THAT(scratch
                 .run("train --config " + source_file("configs/royal_family.json").string() +
                      " --set model.subwords=true training.epochs=5 --explain --out o")
                 .out,
             contains("is a bag of rows") && contains("[<pri]"));
  CHECK_THAT(scratch.run("vectors similar o princes").err,
             contains("built from n-grams, having never seen: princes"));
  scratch.write("pairs", "princes king 3\nqueen king 2\nzzz king 1\n");
  CHECK_THAT(scratch.run("vectors evaluate o --pairs pairs").out,
             contains("1 unseen words of pairs were built"));
}
