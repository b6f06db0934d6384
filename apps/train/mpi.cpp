#include "apps/train/mpi.hpp"

#include <algorithm>
#include <cstdlib>

#include "nn/base/error.hpp"

#ifdef WORDLOOM_MPI
#include <mpi.h>
#endif

namespace cli {
namespace {

// Open MPI sets the first of these, and MPICH and its relatives the second.
int launched_processes() {
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"}) {
    if (const char* value = std::getenv(name)) return std::atoi(value);
  }
  return 0;
}

}  // namespace

#ifdef WORDLOOM_MPI

namespace {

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
  if (launched_processes() <= 1) return {.is_launched = launched_processes() == 1};
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  models::Cluster cluster{.is_launched = true, .exchange = exchange};
  MPI_Comm_rank(MPI_COMM_WORLD, &cluster.rank);
  MPI_Comm_size(MPI_COMM_WORLD, &cluster.size);
  if (cluster.size != launched_processes())
    throw nn::Error("this mpirun belongs to another MPI than the one that train was built with");
  return cluster;
}

void leave_cluster(const models::Cluster& cluster) {
  if (cluster.size > 1) MPI_Finalize();
}

#else

models::Cluster join_cluster() {
  if (launched_processes() <= 1) return {.is_launched = launched_processes() == 1};
  throw nn::Error(
      "this build has no MPI, so it cannot share a run among {} processes: install libopenmpi-dev "
      "and build again",
      launched_processes());
}

void leave_cluster(const models::Cluster& /*cluster*/) {}

#endif

}  // namespace cli
