#include "nn/layers/sampled.hpp"

#include "nn/base/error.hpp"
#include "nn/core/sampling.hpp"
#include "nn/graph/registry.hpp"

namespace nn {
namespace {

class NegativeSamplingLayer : public SampledLayer {
 public:
  explicit NegativeSamplingLayer(std::span<const Index> counts = {},
                                 NegativeSamplingOptions options = {})
      : SampledLayer(counts), options_(options) {
    if (options.negatives < 1)
      throw Error("NegativeSampling needs at least 1 negative, not {}", options.negatives);
  }

  Samples samples_for(const std::vector<Id>& targets, Random random) override {
    if (const Tensor counts = changed_counts())
      noise_.emplace(counts.values(), options_.noise_exponent);
    std::vector<Id> rows;
    std::vector<float> labels;
    const auto drawn = noise_->draw(std::ssize(targets) * options_.negatives, random);
    auto next = drawn.begin();
    for (const Id target : targets) {
      rows.push_back(target);
      labels.push_back(1);
      for (int i = 0; i < options_.negatives; ++i) {
        const Id noise = *next++;
        rows.push_back(noise == target ? -1 : noise);  // Passed over, as in word2vec.
        labels.push_back(noise == target ? 0 : -1);
      }
    }
    const Shape shape{std::ssize(targets), 1 + options_.negatives};
    return {ids(rows, shape), {shape, labels}};
  }

  // A score learns the logarithm of a class's odds, divided by how often it is drawn as noise.
  Tensor log_probabilities(const Tensor& hidden) override {
    const Variable noise = static_cast<float>(options_.noise_exponent) * log(maximum(counts(), 1));
    const Variable draws = log_softmax(noise) + std::log(static_cast<float>(options_.negatives));
    return log_softmax(-softplus(-(all_scores(hidden) + draws))).value();
  }

  void fields(Fields& fields) override {
    fields("negatives", options_.negatives, {.min = 1, .max = 1000});
    fields("noise_exponent", options_.noise_exponent, {.min = -2, .max = 2});
  }

 private:
  NegativeSamplingOptions options_;
  std::optional<NoiseTable> noise_;
};

class HierarchicalSoftmaxLayer : public SampledLayer {
 public:
  explicit HierarchicalSoftmaxLayer(std::span<const Index> counts = {}) : SampledLayer(counts) {}

  Samples samples_for(const std::vector<Id>& targets, Random /*random*/) override {
    if (const Tensor counts = changed_counts()) tree_.emplace(counts.values());
    Index depth = 1;
    for (const Id target : targets) depth = std::max(depth, std::ssize(tree_->path(target)));
    std::vector<Id> rows(targets.size() * depth, -1);
    std::vector<float> labels(rows.size());
    for (Index i = 0; i < std::ssize(targets); ++i) {
      Index at = i * depth;
      for (const auto& [node, sign] : tree_->path(targets[i])) {
        rows[at] = node;
        labels[at++] = sign;
      }
    }
    const Shape shape{std::ssize(targets), depth};
    return {ids(rows, shape), {shape, labels}};
  }

  // A class's probability is that of taking every turn on its path.
  Tensor log_probabilities(const Tensor& hidden) override {
    if (const Tensor changed = changed_counts()) tree_.emplace(changed.values());
    const Tensor scores = all_scores(hidden);
    const Tensor yes_losses = softplus(-scores).value();
    const Tensor no_losses = softplus(scores).value();
    Tensor result = Tensor::zeros(scores.shape());
    float* sum = result.edit().data();
    for (Index row = 0; row < scores.rows(); ++row) {
      const auto yes = yes_losses.row(row);
      const auto no = no_losses.row(row);
      for (Id leaf = 0; leaf < scores.columns(); ++leaf, ++sum) {
        for (const auto& [node, sign] : tree_->path(leaf)) *sum -= (sign > 0 ? yes : no)[node];
      }
    }
    return result;
  }

 private:
  std::optional<HuffmanTree> tree_;
};

const bool sampled_registered =
    register_layer<NegativeSamplingLayer>("NegativeSampling", {.inputs = {{3}, {7}}}) &&
    register_layer<HierarchicalSoftmaxLayer>("HierarchicalSoftmax", {.inputs = {{3}, {7}}});

}  // namespace

Variable samples_loss(const Variable& hidden, const Variable& table, const Samples& samples) {
  const Variable scores = sum(gather(table, samples.rows) * expand_dims(hidden, 1), -1);
  return sum(softplus(-samples.labels * scores) * abs(samples.labels), -1);
}

SampledLayer::SampledLayer(std::span<const Index> counts) {
  if (counts.empty()) return;
  given_counts_ = Tensor({std::ssize(counts)}, std::vector<float>(counts.begin(), counts.end()));
}

void SampledLayer::build(const Shapes& inputs) {
  expect_inputs(2, inputs.size());
  if (inputs[0].size() != 2 || inputs[1].size() != 2) {
    throw Error("it expects (None, width) and one-hot targets (None, classes)");
  }
  table_ = add_weight("embeddings", {inputs[1][1], inputs[0][1]}, "zeros");
  counts_ = add_weight("counts", {inputs[1][1]}, initializer("ones"), false);
  if (given_counts_) set_weight("counts", std::move(given_counts_));
}

Variable SampledLayer::call(const Variables& inputs, Context& context) {
  expect_inputs(2, inputs.size());
  const Shape fitting{inputs[1].value().columns(), inputs[0].value().columns()};
  if (fitting != table_.shape())
    throw Error("its table has the shape {}", to_string(table_.shape()));
  if (inputs[0].shape()[0] == 0) return Tensor::zeros({0});
  const Variable losses =
      samples_loss(inputs[0], table_, samples_for(argmax(inputs[1]), context.random));
  return without_padding(losses, inputs[1]);
}

Tensor SampledLayer::all_scores(const Tensor& hidden) const {
  return transpose(matmul(table_.value(), transpose(hidden))).value();
}

Tensor SampledLayer::changed_counts() {
  if (seen_counts_.values().data() == counts_.value().values().data()) return {};
  return seen_counts_ = counts_.value();
}

Handle<> NegativeSampling(std::span<const Index> counts, NegativeSamplingOptions options) {
  return make<NegativeSamplingLayer>(counts, options);
}

Handle<> HierarchicalSoftmax(std::span<const Index> counts) {
  return make<HierarchicalSoftmaxLayer>(counts);
}

}  // namespace nn
