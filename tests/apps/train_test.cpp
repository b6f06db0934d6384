// The train program, as a user runs it.
#include "tests/apps/runs.hpp"

using namespace testing;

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
  REQUIRE(
      scratch
          .run(quick +
               "--corpus text --out o --set model.dimensions=44000 --set "
               "training.epochs=1 --set training.subsample=0.01 --set model.window=1 --overwrite")
          .status == 0);
  CHECK_THAT(listing(scratch, "o"),
             contains("vectors.bin") && !contains("vectors.txt") && !contains("unfinished"));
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

TEST_CASE("vectors keeps its hands off a run's results, and does not misread a Projector file") {
  const Scratch scratch;
  REQUIRE(scratch.run(royal + "--out o && vectors convert o p.tsv").status == 0);
  check_refusal(scratch.run("vectors convert o o/vectors.txt --limit 3"), "is an input");
  check_refusal(scratch.run("rm p_metadata.tsv && vectors info p.tsv"), "start with values");
}

TEST_CASE("two runs cannot share a folder, and the second leaves the first one's files alone") {
  const Scratch scratch;
  scratch.write("o/.wordloom-unfinished-abcdef", "being written");
  check_refusal(scratch.run("flock o/.wordloom-lock " + royal + "--out o"),
                "another run is using o");
  CHECK(scratch.read("o/.wordloom-unfinished-abcdef") == "being written");
}

TEST_CASE("the report names no folder") {
  const Scratch scratch;
  scratch.write("secret/text", topic_text(50));
  scratch.write("secret/stop", "a1");
  scratch.write("secret/pairs", "a2 a3 1\na2 b3 0\n");
  scratch.write("secret/old.txt", "a2 1 2 3 4 5 6 7 8\n");
  scratch.write("secret/c.json",
                R"({"corpus": {"stop_words": "stop"}, "evaluation": {"pairs": "pairs"}})");
  REQUIRE(scratch
              .run(quick + "--config $PWD/secret/c.json --corpus $PWD/secret/text --out "
                           "$PWD/secret/o --set training.start_from=$PWD/secret/old.txt")
              .status == 0);
  CHECK(scratch.run("cd secret/o; grep -l -e secret -e wordloom-test *").out == "run.json\n");
}

TEST_CASE("srun's copies do not train alone, and a lone process is not taken for a cluster") {
  const Scratch scratch;
  scratch.write("text", topic_text(50));
  for (const std::string rank : {"0", "3"}) {
    check_refusal(scratch.run("SLURM_NTASKS=4 SLURM_STEP_NUM_TASKS=4 SLURM_PROCID=" + rank + " " +
                              quick + "--corpus text"),
                  "4 ");
  }
  for (const std::string lone : {"PMI_SIZE=1 ", "SLURM_NTASKS=4 SLURM_PROCID=0 "}) {
    const Outcome outcome = scratch.run(lone + quick + "--corpus text");
    CHECK(outcome.status == 0);
    CHECK_THAT(outcome.out, !contains("lanes"));
  }
}
