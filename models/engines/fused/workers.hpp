// Training that gives the same bytes at any number of threads.
//
// In a round, each of a fixed number of workers trains on its own piece of the corpus, on private
// copies of the rows that it uses. Then the copies are merged, in the order of the workers. Threads
// only decide who runs which worker and who merges which row.
#pragma once

#include <functional>

#include "models/engines/fused/kernel.hpp"
#include "nn/core/tensor.hpp"
#include "nn/cpu/buffer.hpp"

namespace models {

/// The changes that are held back from the input table and from the output table; see merge.hpp.
using Momenta = std::array<nn::Tensor, 2>;

/// Runs the tasks on all threads, and adds up their losses.
Losses side_by_side(Index count, const std::function<Losses(Index)>& task);

class Workers {
 public:
  explicit Workers(int count) : workers_(count) {}

  /// Runs one round and updates the tables.
  Losses round(const Tables& tables, Momenta& momentum,
               const std::function<Plan(Index worker)>& make_plan, float rate);

  double merge_seconds() const { return merge_seconds_; }

 private:
  /// A worker's copies of the rows of one table.
  struct Copies {
    std::vector<Id> ids;  ///< Ascending.
    nn::Buffer values;
    std::vector<float> rate_scales;
    Index capacity = 0;

    /// Copies the rows that `uses` names, and renumbers `uses` to point at the copies.
    ScaledTable borrow(std::vector<Id>& uses, ScaledTable table, Index height, Index stride);
    Index place_of(Index id) const;
  };

  struct Worker {
    Copies input;
    Copies output;
  };

  void merge(Copies Worker::* copies, ScaledTable table, float* momentum,
             std::vector<char>& has_momentum, Range rows, Index stride, float rate) const;

  std::vector<Worker> workers_;
  std::array<std::vector<char>, 2> has_momentum_;  // Whether anything may be held back from a row.
  double merge_seconds_ = 0;
};

}  // namespace models
