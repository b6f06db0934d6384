// Training that gives the same bytes however it is shared out.
//
// In a round, each of a fixed number of lanes trains on its own stretch, on private copies of the
// rows that it uses. Then the copies are merged, in the order of the lanes. Threads and processes
// only decide who runs which lane and who merges which row.
#pragma once

#include <functional>
#include <map>

#include "models/engines/cluster.hpp"
#include "models/engines/fused/kernel.hpp"
#include "nn/cpu/buffer.hpp"

namespace models {

class Lanes {
 public:
  Lanes(int count, Index words, Cluster cluster);

  using MakePlan = std::function<Plan(int lane)>;
  using RunPlan = std::function<Losses(int lane, const Plan&, const Tables&)>;

  /// Runs one round and updates the tables, to the same values in every process.
  Losses round(const Tables& tables, const MakePlan& make_plan, const RunPlan& run);

  /// The seconds spent in lanes and in merging, and the bytes that this process sent.
  std::map<std::string, double> statistics() const;

  /// Some rows of a table: their ids, ascending, and their values.
  struct Rows {
    std::span<const Id> ids;
    const float* values;
  };

 private:
  /// A lane's copies of the rows of one table.
  struct Copies {
    std::vector<Id> ids;
    nn::Buffer values;
    Index capacity = 0;

    /// Copies the rows that `uses` names, and renumbers `uses` to point at the copies.
    void borrow(std::vector<Id>& uses, const float* table, Index words, Index stride);
  };

  struct Lane {
    Copies input;
    Copies output;
    Losses losses;
  };

  void merge_across_ranks(float* table, Index stride, const std::vector<Rows>& mine);

  Index words_;
  Cluster cluster_;
  int first_lane_;
  std::vector<Lane> lanes_;  // Those of this process.
  // Kept from round to round, because fresh memory costs more than the exchange.
  std::vector<std::string> outgoing_;
  std::vector<std::string> incoming_;
  double lane_seconds_ = 0;
  double merge_seconds_ = 0;
  double bytes_sent_ = 0;
};

}  // namespace models
