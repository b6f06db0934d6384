#include "apps/train/mpi.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <future>

#include "nn/base/error.hpp"
#include "nn/cpu/machine.hpp"

#ifdef WORDLOOM_MPI
#include <mpi.h>
#endif

namespace cli {
namespace {

int number_in(const char* variable) {
  const char* value = std::getenv(variable);
  return value == nullptr ? 0 : std::atoi(value);
}

bool is_set(const char* variable) { return std::getenv(variable) != nullptr; }

// Open MPI sets the first of these, and MPICH and its relatives the second.
int launched_processes() {
  for (const char* variable : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"}) {
    if (is_set(variable)) return number_in(variable);
  }
  // A batch script or an interactive shell has the job's SLURM_NTASKS too, and is one process.
  if (number_in("SLURM_PROCID") > 0) return std::max(number_in("SLURM_NTASKS"), 2);
  return is_set("SLURM_PTY_PORT") ? 1 : number_in("SLURM_STEP_NUM_TASKS");
}

}  // namespace

#ifdef WORDLOOM_MPI

namespace {

pid_t worker = 0;

// mpirun kills its process groups a second after Ctrl-C, which may be too soon for a checkpoint. So
// the process that it started only passes signals on, and the work goes on in a group of its own.
// This comes first, since nothing may fork once MPI has begun.
void leave_launched_process() {
  if (!nn::end_with_parent(false)) return;  // A worker that nothing could end would be worse.
  const pid_t launched = getpid();
  worker = fork();
  if (worker < 0) return;
  if (worker == 0) {
    setsid();
    nn::end_with_parent(true);
    if (getppid() != launched) _exit(1);
    return;
  }
  for (const int signal : {SIGINT, SIGTERM, SIGHUP})
    std::signal(signal, [](int received) { kill(worker, received); });
  int status = 0;
  while (waitpid(worker, &status, 0) < 0 && errno == EINTR) continue;
  _exit(WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
}

// It holds the folder's lock until it has finished. Long work must leave MPI, which would end it
// along with mpirun; but leaving waits for mpirun's end, after which no message reaches the user.
void outlive_launcher(const std::function<void()>& work) {
  nn::end_with_parent(false);
  std::future<void> done = std::async(std::launch::async, work);
  if (done.wait_for(std::chrono::milliseconds(700)) == std::future_status::timeout) MPI_Finalize();
  done.get();
}

void exchange(const std::vector<std::string_view>& to, std::vector<std::string>& from) {
  std::vector<std::uint64_t> sizes(to.size());
  std::ranges::transform(to, sizes.begin(), &std::string_view::size);
  MPI_Alltoall(MPI_IN_PLACE, 1, MPI_UINT64_T, sizes.data(), 1, MPI_UINT64_T, MPI_COMM_WORLD);

  constexpr std::size_t longest = 1 << 30;  // MPI counts in ints.
  from.resize(to.size());
  std::vector<MPI_Request> requests;
  for (int rank = 0; rank < std::ssize(to); ++rank) {
    from[rank].resize(sizes[rank]);
    for (std::size_t at = 0; at < sizes[rank]; at += longest) {
      MPI_Irecv(&from[rank][at], static_cast<int>(std::min(longest, sizes[rank] - at)), MPI_BYTE,
                rank, 0, MPI_COMM_WORLD, &requests.emplace_back());
    }
    for (std::size_t at = 0; at < to[rank].size(); at += longest) {
      MPI_Isend(&to[rank][at], static_cast<int>(std::min(longest, to[rank].size() - at)), MPI_BYTE,
                rank, 0, MPI_COMM_WORLD, &requests.emplace_back());
    }
  }
  MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
}

}  // namespace

models::Cluster join_cluster() {
  if (launched_processes() <= 1) return {};
  if (!is_set("OMPI_COMM_WORLD_SIZE") && !is_set("PMI_SIZE") && !is_set("PMIX_RANK")) {
    throw nn::Error(
        "srun started {} copies that cannot reach each other: use srun --mpi=pmix or mpirun to "
        "share the run, or srun -n 1",
        launched_processes());
  }
  if (number_in("OMPI_COMM_WORLD_RANK") + number_in("PMI_RANK") + number_in("PMIX_RANK") == 0)
    leave_launched_process();
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  models::Cluster cluster{.exchange = exchange, .before_exit = outlive_launcher};
  MPI_Comm_rank(MPI_COMM_WORLD, &cluster.rank);
  MPI_Comm_size(MPI_COMM_WORLD, &cluster.size);
  if (cluster.size != launched_processes())
    throw nn::Error("this launcher belongs to another MPI than the one that train was built with");
  return cluster;
}

void leave_cluster(const models::Cluster& cluster) {
  if (cluster.size > 1) MPI_Finalize();
}

#else

models::Cluster join_cluster() {
  if (launched_processes() <= 1) return {};
  throw nn::Error(
      "this build has no MPI, so it cannot share a run among {} processes: install Open MPI, "
      "and build from source",
      launched_processes());
}

void leave_cluster(const models::Cluster& /*cluster*/) {}

#endif

}  // namespace cli
