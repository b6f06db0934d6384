// Where in a network the word vectors are.
#pragma once

#include "models/model_type.hpp"

namespace models {

/// The first weight with a row for each word. If several words come in, as in a bigram, it has a
/// block of rows for each, and the first block counts.
struct InputTable {
  InputTable(const nn::Model& model, Index words);

  nn::Variable weight;
  Index width = 0;
};

/// The part of the model before its layer named "output".
nn::Model hidden_model(const nn::Model& model);

/// One row for each word, as `model.vectors` asks. It shares the memory of a table that it equals.
nn::Tensor word_vectors(const Task& task, const nn::Model& model);

/// The ids of up to `count` words, the most frequent first.
std::vector<Index> frequent_words(const Vocabulary& vocabulary, Index count);

}  // namespace models
