// word2vec's two cheap stand-ins for a softmax over many classes. Each takes {hidden, one-hot
// target} and gives each example's loss, so compile the model with `OutputAsLoss()`.
#pragma once

#include "nn/graph/symbol.hpp"

namespace nn {

struct NegativeSamplingOptions {
  int negatives = 5;
  double noise_exponent = 0.75;
};

/// Tells the target from a few classes drawn in proportion to count^noise_exponent.
Handle<> NegativeSampling(std::span<const Index> counts, NegativeSamplingOptions options = {});

/// Finds the target by a turn at each node of a Huffman tree of the counts.
Handle<> HierarchicalSoftmax(std::span<const Index> counts);

/// The rows of the table that each example is scored against, as (batch, samples), each with its
/// label: +1 if it should score high, and -1 if low. A row of -1 with the label 0 is padding.
struct Samples {
  Tensor rows;
  Tensor labels;
};

/// For each example, the sum over its samples of -log sigmoid(label · hidden · table[row]).
Variable samples_loss(const Variable& hidden, const Variable& table, const Samples& samples);

/// What the two layers share. Their weights are "embeddings" and the fixed "counts".
class SampledLayer : public Layer {
 public:
  explicit SampledLayer(std::span<const Index> counts);
  void build(const Shapes& inputs) override;
  Variable call(const Variables& inputs, Context& context) override;

  /// The samples that `call` scores for these targets, given the same random stream.
  virtual Samples samples_for(const std::vector<Id>& targets, Random random) = 0;

  /// What the layer has learned, as a softmax would give it: for each row of hidden values, the
  /// logarithm of each class's probability.
  virtual Tensor log_probabilities(const Tensor& hidden) = 0;

 protected:
  /// Each row of hidden values times each row of the table.
  Tensor all_scores(const Tensor& hidden) const;

  const Tensor& counts() const { return counts_.value(); }

  /// The counts if they have changed since the last call, as loading a model does; else nothing.
  Tensor changed_counts();

 private:
  Tensor given_counts_;
  Tensor seen_counts_;
  Variable counts_;
  Variable table_;
};

}  // namespace nn
