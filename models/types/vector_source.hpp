// From a network's declared tables to word vectors.
#pragma once

#include "models/types/network.hpp"
#include "nn/train/dataset.hpp"

namespace models {

/// One row for each word, as `model.vectors` asks. It shares the memory of a table that it equals.
nn::Tensor network_vectors(const Task& task, const Network& network);

/// Marks the words whose vectors learn from these examples.
void mark_trained(const Task& task, const Network& network, const nn::Batch& batch,
                  std::vector<bool>& trained);

/// A running average is computed from other words, so a word has one if it ever follows a word
/// that has a vector. This marks such words too.
void mark_derived(const Task& task, const Network& network, std::vector<bool>& trained);

/// Throws if `network_vectors` would, so that this is found before the training and not after it.
void check_vector_source(const Task& task, const Network& network);

}  // namespace models
