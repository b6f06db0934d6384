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

TEST_CASE("under mpirun, a number of ranks always gives the same bytes, even if one is killed") {
  const Scratch scratch;
  scratch.write("text", topic_text(400, 400));
  const std::string lanes = "--set training.lanes=" + std::string(GENERATE("1", "2")) + " ";
  const Outcome whole = scratch.run(mpirun(3) + lanes + "--out whole");
  REQUIRE(whole.status == 0);
  CHECK(whole.out.find("Corpus") == whole.out.rfind("Corpus"));

  const Outcome failed = scratch.run(
      mpirun(3) + lanes + saving +
      "--out o & until test -e o/checkpoint.safetensors || ! kill -0 $!; do sleep 0.002; done; "
      "sleep 0.05; kill -9 $(pgrep --newest --parent $!); wait $!");
  CHECK(failed.status != 0);
  CHECK_THAT(failed.out + failed.err, contains("rank"));
  REQUIRE(scratch.run("cp -r o single && " + train + "--out single --resume").status == 0);
  CHECK_THAT(scratch.read("single/run.json"), contains(R"("reproducible": false)"));
  const Outcome resumed = scratch.run(mpirun(3) + "--set training.threads=2 --out o --resume");
  CHECK_THAT(resumed.out, contains("Resuming"));
  check_same_result(scratch, "o", "whole");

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
