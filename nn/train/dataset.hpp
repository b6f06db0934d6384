// Examples for a model, whether they fit in memory or not.
#pragma once

#include <functional>
#include <optional>

#include "nn/graph/symbol.hpp"

namespace nn {

/// Some examples: one along the first axis of each tensor.
struct Batch {
  Tensors inputs{};
  Tensors targets{};
  Tensor weights{};  ///< Optional: how much each example's loss counts, or each of its steps'.

  /// The number of examples. It is an error if the tensors disagree.
  Index size() const;
  Batch take(std::span<const Index> positions) const;
  Batch slice(Index first, Index count) const;
};

/// Examples in parts, of which only one is in memory at a time. Batches run on across parts
/// whose sequences have the same length. Shuffling changes the order of the parts, and of the
/// examples inside each.
struct Dataset {
  using Load = std::function<Batch(Index part, Index epoch)>;

  Dataset(Index part_count, Load load_part) : parts(part_count), load(std::move(load_part)) {}
  Dataset(Batch all);
  Dataset(Tensors inputs, Tensors targets)
      : Dataset(Batch{std::move(inputs), std::move(targets)}) {}

  /// Calls `visit` with each batch of an epoch, until it returns false.
  void for_each_batch(Index batch_size, Index epoch, std::optional<Random> shuffle,
                      const std::function<bool(const Batch&)>& visit) const;

  Index parts;
  Load load;
};

}  // namespace nn
