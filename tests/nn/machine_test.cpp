// Limits as containers, Slurm and systemd set them, in made-up copies of /proc and /sys.
#include "nn/cpu/machine.hpp"

#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"

namespace {

void check_limits(const testing::Scratch& root) {
  CHECK(nn::available_cores(root / "") == 1);
  CHECK(nn::available_memory(root / "") < 9e8);
  CHECK(nn::available_memory(root / "") > 6e8);
}

}  // namespace

TEST_CASE("a limit on a cgroup above ours counts, in version 2") {
  const testing::Scratch root;
  root.write("proc/self/cgroup", "0::/job/step\n");
  root.write("proc/self/mountinfo",
             "30 24 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw\n");
  root.write("sys/fs/cgroup/job/memory.max", "900000000\n");
  root.write("sys/fs/cgroup/job/cpu.max", "max 100000\n");
  root.write("sys/fs/cgroup/job/step/memory.max", "max\n");
  root.write("sys/fs/cgroup/job/step/cpu.max", "50000 100000\n");
  root.write("sys/fs/cgroup/other/memory.max", "1000\n");
  check_limits(root);
}

TEST_CASE("and in version 1, also where a container mounts only its own part") {
  const testing::Scratch root;
  root.write("proc/self/cgroup",
             "5:cpuset:/\n4:memory:/slurm/job_7/step_0\n2:cpu,cpuacct:/docker/abc\n0::/\n");
  root.write(
      "proc/self/mountinfo",
      "40 36 0:36 / /sys/fs/cgroup/memory rw - cgroup cgroup rw,memory\n"
      "41 36 0:37 /docker/abc /sys/fs/cgroup/cpu,cpuacct ro - cgroup cgroup rw,cpu,cpuacct\n");
  root.write("sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");
  root.write("sys/fs/cgroup/memory/slurm/job_7/memory.limit_in_bytes", "900000000\n");
  root.write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "100000\n");
  root.write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  check_limits(root);
  root.write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
  CHECK(nn::available_cores(root / "") == nn::available_cores(root / "none"));
}
