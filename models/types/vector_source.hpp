// From a network's declared tables to word vectors.
#pragma once

#include "models/types/network.hpp"

namespace models {

/// One row for each word, as `model.vectors` asks. It shares the memory of a table that it equals.
nn::Tensor word_vectors(const Task& task, const Network& network);

/// Throws if `word_vectors` would, so that this is found before the training and not after it.
void check_vector_source(const Task& task, const Network& network);

}  // namespace models
