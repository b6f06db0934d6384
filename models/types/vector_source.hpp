// From a network's declared tables to word vectors.
#pragma once

#include "models/types/network.hpp"
#include "nn/train/dataset.hpp"

namespace models {

/// One row for each word, as `model.vectors` asks. It shares the memory of a table that it equals.
nn::Tensor network_vectors(const Task& task, const Network& network);

/// Whether a word's vector holds its input rows as they are, so that it follows from them, and they
/// from it.
constexpr bool shows_input_rows(VectorSource source) {
  return source == VectorSource::input || source == VectorSource::sum;
}

/// The way back for such a source: changes a word's own input row so that this becomes its vector.
void set_word_vector(const Network& network, const Bags& bags, VectorSource source, Id word,
                     std::span<const float> vector);

/// Marks the words whose vectors learn from these examples.
void mark_trained(const Task& task, const Network& network, const nn::Batch& batch,
                  std::vector<bool>& trained);

/// A running average is computed from other words, so a word has one if it ever follows a word
/// that has a vector. This marks such words too.
void mark_derived(const Task& task, const Network& network, std::vector<bool>& trained);

/// Throws if `network_vectors` would, so that this is found before the training and not after it.
void check_vector_source(const Task& task, const Network& network);

}  // namespace models
