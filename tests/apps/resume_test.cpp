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
  CHECK(scratch.run("ls -A o").out == scratch.run("ls -A alone").out);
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
             contains("model.window was 8 and is now 2"));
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
