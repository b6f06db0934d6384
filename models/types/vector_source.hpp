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

/// The two tables of such a source, wherever an engine keeps them, a word at a time.
struct WordTables {
  /// On the network's own weights.
  static WordTables of(const Network& network, const Bags& bags, VectorSource source);

  void get_vector(Id word, std::span<float> out) const;

  /// Changes the word's own input row so that this becomes its vector.
  void set_vector(Id word, std::span<const float> vector) const;

  const Bags& bags;
  float* input;
  Index input_step;               ///< From one row to the next.
  const float* output = nullptr;  ///< Only if the vectors are sums.
  Index output_step = 0;
  Index output_value_step = 1;  ///< From one value of a word to its next.
};

/// Marks the words whose vectors learn from these examples.
void mark_trained(const Task& task, const Network& network, const nn::Batch& batch,
                  std::vector<bool>& trained);

/// A running average is computed from other words, so a word has one if it ever follows a word
/// that has a vector. This marks such words too.
void mark_derived(const Task& task, const Network& network, std::vector<bool>& trained);

/// Throws if `network_vectors` would, so that this is found before the training and not after it.
void check_vector_source(const Task& task, const Network& network);

}  // namespace models
