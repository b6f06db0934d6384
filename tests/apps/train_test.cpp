// The train program, as a user runs it.
#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"
#include "tests/support/reference.hpp"
#include "tests/support/topics.hpp"

using namespace testing;

namespace {

const std::string royal = "train --config " + source_file("configs/royal_family.json").string() +
                          " --set training.epochs=20 ";
const std::string quick = "train --set model.dimensions=8 --set training.epochs=2 ";

// Every file's name and checksum.
std::string listing(const Scratch& scratch, const std::string& folder) {
  return scratch.run("cd " + folder + " && find . -type f | sort | xargs cksum").out;
}

void check_refusal(const Outcome& outcome, const std::string& cause, int status = 1) {
  CHECK(outcome.status == status);
  CHECK_THAT(outcome.err, contains(cause));
}

}  // namespace

TEST_CASE("a run writes the whole output folder, and says where") {
  const Scratch scratch;
  const Outcome outcome = scratch.run(royal);
  REQUIRE(outcome.status == 0);
  CHECK(outcome.err.empty());
  CHECK_THAT(outcome.out, contains("21 words") && contains("84 pairs") &&
                              contains("107 parameters") && contains("Nearest words") &&
                              contains("out/royal_family/"));
  for (const std::string name :
       {"vectors.txt", "vectors.bin", "model.safetensors", "embeddings.svg", "loss.svg"}) {
    CHECK_FALSE(scratch.read("out/royal_family/" + name).empty());
  }
  CHECK(scratch.read("out/royal_family/history.csv").starts_with("epoch,loss,accuracy\n1,3.0"));

  const auto run = nn::Json::parse(scratch.read("out/royal_family/run.json"));
  CHECK(run["vocabulary_size"] == 21);
  CHECK(run["tokens"] == 39);
  CHECK(run["token_counts"]["read"] == 39 + run["token_counts"]["stopped"].get<int>());
  CHECK(run["reproducible"] == true);
  CHECK(run["final_loss"] < 3.05);
  CHECK(run["seconds"] > 0);

  REQUIRE(scratch.run("train --config out/royal_family/run.json --out out/resolved").status == 0);
  CHECK(scratch.read("out/resolved/vectors.bin") == scratch.read("out/royal_family/vectors.bin"));
}

TEST_CASE("a pipe is trained for every epoch, like a file") {
  const Scratch scratch;
  scratch.write("book.txt", topic_text(100));
  REQUIRE(
      scratch
          .run("set -e; " + quick + "--corpus book.txt; gzip <book.txt | " + quick + "--corpus -")
          .status == 0);
  CHECK(scratch.read("out/book/vectors.bin") == scratch.read("out/stdin/vectors.bin"));
}

TEST_CASE("a config may have comments, a byte-order mark and CRLF, and its paths are its own") {
  const Scratch scratch;
  scratch.write("a/text.txt", topic_text(20));
  scratch.write("a/mine.json",
                "\xEF\xBB\xBF{ // mine\r\n \"corpus\": {\"path\": \"text.txt\"} /* end */\r\n}");
  CHECK(scratch.run(quick + "--config a/mine.json").status == 0);
}

TEST_CASE("bad input gets one sentence, and leaves the earlier result alone") {
  const Scratch scratch;
  REQUIRE(scratch.run(royal + "--out o").status == 0);
  const std::string before = listing(scratch, "o");
  scratch.write("broken.json", "{\n\"model\": }");
  scratch.write("twice.json", R"({"model": {"window": 1, "window": 2}})");
  scratch.write("empty.txt", "\n");
  scratch.write("single.txt", "one\nword\n");
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"train --config missing.json", "missing.json"},
      {"train --config broken.json", "line 2"},
      {"train --config twice.json", "\"window\" twice"},
      {"train --corpus empty.txt", "empty.txt"},
      {"train --corpus single.txt", "no sentence has two words"},
      {royal + "--corpus missing.txt", "--corpus"},
      {royal + "--set training.epoch=3", "did you mean \"epochs\""},
      {royal + "--set training.min_count=3", "vocabulary.min_count"},
      {royal + "--set training.learning_rate=30", "diverged"},
      {royal + "--set model.window=wide", "model.window must be a whole number"},
      {royal + "--set vocabulary.min_count=99", "min_count"},
      {royal + R"(--set model.dimensions=null --set 'model.layers=[{"type":"RaggedAverage"}]')",
       "cannot take (None, 21)"},
      {royal + "--set training.optimizer=sgd --set training.learning_rate=1e6", "try 0.01"},
  };
  for (const auto& [command, cause] : cases) {
    INFO(command);
    const Outcome outcome = scratch.run(command + " --out o");
    check_refusal(outcome, cause);
    CHECK(std::ranges::count(outcome.err, '\n') == 1);
  }
  CHECK(listing(scratch, "o") == before);
  for (const char* command : {"train", "train --confg x", "train --corpus x --set window"})
    CHECK(scratch.run(command).status == 2);
  CHECK(scratch.run("train --corpus missing.txt; test ! -e out").status == 0);
}

TEST_CASE("a failed write leaves the earlier result whole") {
  const Scratch scratch;
  REQUIRE(scratch.run(royal + "--out o").status == 0);
  const std::string before = listing(scratch, "o");
  const std::string again = royal + "--set training.seed=2 --out o";
  check_refusal(scratch.run("ulimit -f 2; " + again), "cannot write");
  check_refusal(scratch.run(again + " >/dev/full"), "No space left");
  check_refusal(scratch.run("mkfifo pipe; exec 3<>pipe 4>pipe 3<&-; " + again + " >&4"),
                "Broken pipe");
  CHECK(listing(scratch, "o") == before);

  const Outcome unwritable = scratch.run(royal + "--out o/run.json/inside");
  check_refusal(unwritable, "cannot make the folder");
  CHECK(unwritable.out.empty());
}

TEST_CASE("files that are not ours are never overwritten or removed") {
  const Scratch scratch;
  scratch.write("o/vectors.txt", topic_text(20));
  check_refusal(scratch.run(quick + "--corpus o/vectors.txt --out o"),
                "o/vectors.txt is not as a run of train left it");
  CHECK(scratch.read("o/vectors.txt") == topic_text(20));

  REQUIRE(scratch.run("mv o/vectors.txt o/notes.txt; " + royal + "--out o && " + royal + "--out o")
              .status == 0);
  CHECK(scratch.read("o/notes.txt") == topic_text(20));
  check_refusal(scratch.run(quick + "--corpus o/vectors.txt --out o"), "part of the corpus");
  check_refusal(scratch.run("echo edited >>o/history.csv; " + royal + "--out o"), "history.csv");
}

TEST_CASE("nothing stale stays beside a new result") {
  const Scratch scratch;
  scratch.write("text", topic_text(100, 30));
  scratch.write("o/.wordloom-unfinished-abcdef", "left by a killed run");
  REQUIRE(scratch.run(royal + "--out o").status == 0);
  REQUIRE(scratch
              .run(quick + "--corpus text --out o --set model.dimensions=44000 --set "
                           "training.epochs=1 --set training.subsample=1e-4")
              .status == 0);
  CHECK_THAT(listing(scratch, "o"),
             contains("vectors.bin") && !contains("vectors.txt") && !contains("unfinished"));
}

TEST_CASE("a second corpus of the same name does not replace the first one's model") {
  const Scratch scratch;
  scratch.write("en/text.txt", topic_text(20));
  scratch.write("de/text.txt", topic_text(21));
  REQUIRE(scratch.run(quick + "--corpus en/text.txt && " + quick + "--corpus en/text.txt").status ==
          0);
  check_refusal(scratch.run(quick + "--corpus de/text.txt"), "another corpus");
}

TEST_CASE("private results stay private when they are replaced") {
  const Scratch scratch;
  CHECK(scratch
            .run("umask 022; " + royal + "--out o >/dev/null; chmod 600 o/*; " + royal +
                 "--out o >/dev/null; stat -c %a o/* | uniq")
            .out == "600\n");
}

TEST_CASE("--set of another model gives up the file's settings for the first, but not typed ones") {
  const Scratch scratch;
  CHECK(scratch.run(royal + "--set model.type=bigram").status == 0);
  check_refusal(scratch.run(royal + "--set model.type=bigram --set model.window=3"),
                "model.window has no effect");
}

TEST_CASE("extending without a config keeps the old model's network and token rules") {
  const Scratch scratch;
  scratch.write("text", topic_text(20));
  REQUIRE(
      scratch
          .run(quick +
               "--corpus text --out old --set model.type=cbow --set corpus.tokenizer=whitespace")
          .status == 0);
  const Outcome outcome =
      scratch.run("train --corpus text --out new --set training.start_from=old");
  CHECK_THAT(outcome.out, contains("cbow") && contains("dimensions 8"));
}

TEST_CASE("vectors keeps its hands off a run's results, and does not misread a Projector file") {
  const Scratch scratch;
  REQUIRE(scratch.run(royal + "--out o && vectors convert o p.tsv").status == 0);
  check_refusal(scratch.run("vectors convert o o/vectors.txt --limit 3"), "is an input");
  check_refusal(scratch.run("vectors info p.tsv"), "start with values");
}

TEST_CASE("two runs cannot share a folder") {
  const Scratch scratch;
  check_refusal(scratch.run("mkdir o; flock o " + royal + "--out o"), "another run is using o");
}

TEST_CASE("a softmax that would take hours says so first") {
  const Scratch scratch;
  scratch.write("text", topic_text(2000, 500));
  const Outcome outcome = scratch.run(
      "train --corpus text --set model.output=softmax --set training.epochs=100000 --set "
      "training.threads=2 >said &"
      "until grep -q Settings said || ! kill -0 $!; do sleep 0.05; done; kill -9 $!; cat said");
  CHECK_THAT(outcome.out, contains("hours") && contains("model.output"));
}

TEST_CASE("past the limits, the refusal is quick and takes little memory") {
  const Scratch scratch;
  scratch.write("text", topic_text(3000, 5000));
  scratch.write("deep.json", std::string(100'000, '['));
  scratch.write("huge.txt", "2000000000 60000\nword 1\n");
  std::string layers = R"({"type":"Flatten"})";
  for (int i = 0; i < 7; ++i) layers += "," + layers;
  // Sanitizers reserve more address space than any such limit allows.
  const bool can_limit = scratch.run("ulimit -v 2000000; train --version").status == 0;
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"--config <(yes)", "too large"},
      {"--config deep.json", "nested more than 32"},
      {"--set model.dimensions=1000000000", "at most 65536"},
      {"--set model.window=1000000000", "at most 10000"},
      {"--set model.negatives=1000000000", "at most 1000"},
      {"--set training.threads=1000000", "at most 1024"},
      {"--set 'model.layers=[" + layers + "]'", "1 to 100 layers"},
      {"--set training.start_from=huge.txt", "huge.txt"},
      {R"(--set 'model.layers=[{"type":"Dense","units":2000000000}]')", "GiB"},
      {can_limit ? "--set model.dimensions=65536" : "--set model.dimensions=65537",
       "model.dimensions"},
  };
  for (const auto& [arguments, cause] : cases) {
    INFO(arguments);
    check_refusal(scratch.run((can_limit ? "ulimit -v 2000000; " : "") +
                              ("timeout 60 train --corpus text " + arguments)),
                  cause);
  }
}
