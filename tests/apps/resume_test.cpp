// Stopping, killing and resuming train.
#include "tests/apps/runs.hpp"

using namespace testing;

TEST_CASE("a run that is killed at random moments, during saves too, ends with the same bytes") {
  const Scratch scratch;
  scratch.write("text", topic_text(500, 30));
  const std::string engine =
      GENERATE("", "--set training.deterministic=true --set training.threads=3 ",
               "--set model.output=softmax --set model.dropout=0.1 ");
  REQUIRE(scratch.run(train + engine + "--out alone").status == 0);

  // With a save after every step, most of the time is spent saving. Each kill follows a new save.
  nn::Random random(1);
  int kills = 0;
  for (; kills < 12 && !exists(scratch / "o/run.json"); ++kills) {
    scratch.run(
        fmt::format("touch mark; {}{}{}--out o --resume & until test o/checkpoint.safetensors -nt "
                    "mark || ! kill -0 $!; do sleep 0.001; done;"
                    "sleep 0.00{}; kill -9 $!; wait",
                    train, engine, saving, random.below(10)));
  }
  CHECK(kills >= 2);
  REQUIRE(scratch.run(train + engine + "--out o --resume").status == 0);
  check_same_result(scratch, "o", "alone");
  // A kill while the results are put in place leaves some, which may be an older run's and are
  // kept.
  CHECK(scratch.run("ls -A -I earlier o").out == scratch.run("ls -A alone").out);
}

TEST_CASE("Ctrl-C and SIGTERM save a checkpoint, which a fresh start never discards") {
  const Scratch scratch;
  scratch.write("text", topic_text(500));
  const std::string endless = train + "--set training.epochs=1000000 --out o ";
  const std::string signal = GENERATE("INT", "TERM");
  const auto stopped = [&](const std::string& command) {
    return scratch.run(
        "rm -f said; " + command +
        " >said & until grep -qs Settings said || ! kill -0 $!; do sleep 0.01; done; kill -" +
        signal + " $!; wait $!");
  };
  const Outcome outcome = stopped(endless);
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.err, contains("--resume"));
  const std::string checkpoint = scratch.read("o/checkpoint.safetensors");

  CHECK_THAT(scratch.run(endless).err, contains("holds an unfinished run"));
  CHECK_THAT(scratch.run(endless + "--resume --set model.window=2").err,
             contains("model.window was 16 and is now 2"));
  CHECK((scratch.read("o/checkpoint.safetensors") == checkpoint));

  CHECK_THAT(stopped("train --out o --resume").err, contains("stopped at"));
  CHECK_THAT(scratch.read("said"), contains("Resuming"));
}

TEST_CASE("--resume never replaces a finished run") {
  const Scratch scratch;
  scratch.write("text", topic_text(50));
  REQUIRE(scratch.run(train + "--out o").status == 0);
  const std::string before = scratch.read("o/run.json");
  CHECK(scratch.run(train + "--out o --resume").out == "This run has finished already.\n");
  CHECK(scratch.run("train --out o --resume").status == 0);
  CHECK_THAT(scratch.run(train + "--out o --resume --set training.epochs=9").err,
             contains("epochs was 4 and is now 9") && contains("start_from"));
  CHECK(scratch.read("o/run.json") == before);
}

TEST_CASE("what a resuming command leaves unset comes from the checkpoint") {
  const Scratch scratch;
  scratch.write("book/text", topic_text(500));
  // These stand for defaults that have since changed.
  const std::string old =
      "--set model.type=cbow --set model.window=3 --set corpus.tokenizer=whitespace --set "
      "training.seed=7 --set training.epochs=30 ";
  REQUIRE(scratch.run("train --corpus book --out alone " + old).status == 0);
  scratch.run(
      "cd book; train --corpus . " + old + saving +
      "& until test -e out/book/checkpoint.safetensors; do sleep 0.002; done; kill -9 $!; wait");
  REQUIRE(
      scratch
          .run(
              "cp -r book/out/book stopped; cp book/text moved; cd book; train --corpus . --resume")
          .status == 0);
  CHECK(scratch.read("book/out/book/vectors.bin") == scratch.read("alone/vectors.bin"));
  REQUIRE(scratch.run("train --resume --corpus moved --out stopped").status == 0);
  CHECK(scratch.read("stopped/vectors.bin") == scratch.read("alone/vectors.bin"));
}

TEST_CASE("a run is not resumed once the model that it extends has changed") {
  const Scratch scratch;
  scratch.write("text", topic_text(500));
  REQUIRE(scratch.run(quick + "--corpus text --out old").status == 0);
  scratch.run("train --corpus text --out new --set training.start_from=old training.epochs=9999 " +
              saving +
              "& until test -e new/checkpoint.safetensors; do sleep 0.002; done; kill -9 $!; wait");
  REQUIRE(scratch.run(quick + "--corpus text --out old --overwrite --set training.seed=5").status ==
          0);
  CHECK_THAT(scratch.run("train --out new --resume").err, contains("has other vectors now"));
}

TEST_CASE("an unset network and tokenizer come from start_from, whatever it is called") {
  const Scratch scratch;
  scratch.write("text", topic_text(50));
  scratch.write("mine.json", R"({"corpus": {"path": "text"}, "training": {"epochs": 2}})");
  REQUIRE(
      scratch
          .run(quick +
               "--corpus text --out old --set model.type=cbow --set corpus.tokenizer=whitespace && "
               "cp old/model.safetensors renamed.bin && gzip <renamed.bin >packed.gz")
          .status == 0);
  REQUIRE(
      scratch.run("train --config mine.json --out first --set training.start_from=old").status ==
      0);
  const auto config = nn::Json::parse(scratch.read("first/run.json"))["config"];
  CHECK(config["model"]["type"] == "cbow");
  CHECK(config["model"]["dimensions"] == 8);
  CHECK(config["corpus"]["tokenizer"] == "whitespace");
  for (const std::string start : {"renamed.bin", "packed.gz", "<(cat packed.gz)"}) {
    REQUIRE(
        scratch
            .run("train --corpus text --set training.epochs=2 --out o --set training.start_from=" +
                 start)
            .status == 0);
    CHECK(scratch.read("o/vectors.bin") == scratch.read("first/vectors.bin"));
  }
  CHECK_THAT(
      scratch.run("train --config mine.json --set training.start_from=old --set model.type=glove")
          .out,
      contains("glove"));
}
