// word2vec without the layer graph: the same network, trained by the kernel in kernel.hpp.
#pragma once

#include "models/cluster.hpp"
#include "models/engine.hpp"

namespace models {

/// Trains the weights "hidden/kernel" and "output/embeddings" of a skip-gram or CBOW model with a
/// sampled output. The first `frozen_words` input rows do not move.
std::unique_ptr<Engine> make_fused_engine(const Task& task, nn::Model& model, Index frozen_words,
                                          const Cluster& cluster);

}  // namespace models
