// The other processes that mpirun started, if it did.
#pragma once

#include "models/engines/cluster.hpp"

namespace cli {

/// This process alone, unless a launcher started several; only then is MPI started. In a build
/// without MPI that is an error.
models::Cluster join_cluster();

/// Call once all went well. A process that exits without it makes mpirun end the whole job.
void leave_cluster(const models::Cluster& cluster);

}  // namespace cli
