// train under mpirun.
#include "tests/apps/runs.hpp"

using namespace testing;

namespace {

std::string mpirun(int ranks) {
  if (Scratch().run("command -v mpirun && ldd $(command -v train) | grep -q libmpi").status != 0)
    skip("no MPI");
  // MPI's own libraries keep memory until the process ends.
  return fmt::format(
      "ASAN_OPTIONS=detect_leaks=0 mpirun --allow-run-as-root --oversubscribe --mca btl "
      "self,vader --mca pml ob1 --mca mpi_yield_when_idle 1 -n {} {}",
      ranks, train);
}

}  // namespace

TEST_CASE("under mpirun, any number of ranks gives the bytes of one process") {
  const Scratch scratch;
  scratch.write("text", topic_text(400, 400));
  REQUIRE(scratch.run(train + "--set training.deterministic=true --out alone").status == 0);
  const Outcome pair = scratch.run(mpirun(2) + "--out two");
  REQUIRE(pair.status == 0);
  CHECK(pair.out.find("Corpus") == pair.out.rfind("Corpus"));
  check_same_result(scratch, "two", "alone");

  const Outcome failed = scratch.run(
      mpirun(3) + saving +
      "--out o & until test -e o/checkpoint.safetensors || ! kill -0 $!; do sleep 0.002; done; "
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

TEST_CASE("a checkpoint is written even if mpirun kills the rank that began it") {
  const Scratch scratch;
  scratch.write("text", topic_text(2000, 1000));
  // With no grace at all, as if the checkpoint were large.
  scratch.run(mpirun(2) +
              "--set model.dimensions=4000 --set training.epochs=1000 --out o >said & "
              "until grep -qs Settings said || ! kill -0 $!; do sleep 0.01; done; sleep 0.5; "
              "ranks=$(pgrep --parent $!); kill -TERM $ranks; "
              "until ls o/.wordloom-unfinished-* || ! kill -0 $!; do sleep 0.001; done; for rank "
              "in $ranks; do kill -9 -- -$rank; done; wait; "
              "flock o/.wordloom-lock true");
  CHECK(exists(scratch / "o/checkpoint.safetensors"));
}
