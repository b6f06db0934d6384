// Stopping, killing and resuming train, alone and under mpirun.
#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"
#include "tests/support/topics.hpp"

using namespace testing;

namespace {

const std::string train =
    "train --corpus text --set model.dimensions=20 --set training.epochs=4 --set "
    "training.subsample=0 ";
const std::string saving = "--set training.checkpoint_seconds=0 ";

// Waits until the background job has saved, or has ended.
const std::string until_saved =
    " & until test -e o/checkpoint.safetensors || ! kill -0 $!; do sleep 0.002; done; ";

void check_same_result(const Scratch& scratch, const std::string& a, const std::string& b) {
  for (const char* name : {"/vectors.bin", "/model.safetensors", "/history.csv"}) {
    INFO(name);
    CHECK((scratch.read(a + name) == scratch.read(b + name)));
  }
}

}  // namespace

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

TEST_CASE("under mpirun, any number of ranks gives the bytes of one process") {
  const Scratch scratch;
  const Outcome probe =
      scratch.run("command -v mpirun && ldd $(command -v train) | grep -q libmpi");
  if (probe.status != 0) {
    CHECK_THAT(scratch.run("OMPI_COMM_WORLD_SIZE=2 " + train).err,
               contains("this build has no MPI"));
    return;
  }
  scratch.write("text", topic_text(400, 400));
  // MPI's own libraries keep memory until the process ends.
  const auto mpirun = [](int ranks) {
    return fmt::format(
        "ASAN_OPTIONS=detect_leaks=0 mpirun --allow-run-as-root --oversubscribe --mca btl "
        "self,vader --mca pml ob1 --mca mpi_yield_when_idle 1 -n {} {}",
        ranks, train);
  };
  REQUIRE(scratch.run(train + "--set training.deterministic=true --out alone").status == 0);
  const Outcome pair = scratch.run(mpirun(2) + "--out two");
  REQUIRE(pair.status == 0);
  CHECK(pair.out.find("Corpus") == pair.out.rfind("Corpus"));
  check_same_result(scratch, "two", "alone");

  const Outcome failed = scratch.run(mpirun(3) + saving + "--out o" + until_saved +
                                     "kill -9 $(pgrep --newest --parent $!); wait $!");
  CHECK(failed.status != 0);
  CHECK_THAT(failed.out + failed.err, contains("rank"));
  REQUIRE(scratch.run("cp -r o single && " + train + "--out single --resume").status == 0);
  check_same_result(scratch, "single", "alone");
  const Outcome resumed = scratch.run(mpirun(4) + "--out o --resume");
  CHECK_THAT(resumed.out, contains("Resuming"));
  check_same_result(scratch, "o", "alone");

  CHECK_THAT(scratch.run(mpirun(2) + "--set model.output=softmax --out no").err,
             contains("cannot be spread over 2 processes"));
  CHECK_FALSE(exists(scratch / "no/run.json"));
}
