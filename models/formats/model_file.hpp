// Words and word vectors in model.safetensors. docs/formats.md has the layout.
#pragma once

#include "models/model/word_vectors.hpp"
#include "nn/io/safetensors.hpp"

namespace models {

/// The first `count` words, as the arrays NAME/bytes, NAME/offsets and NAME/counts.
void add_words(nn::Safetensors& file, const std::string& name, const Vocabulary& vocabulary,
               nn::Index count);
Vocabulary read_words(const nn::Safetensors& file, const std::string& name);

/// Adds a copy of the words and their counts as the arrays vocabulary/bytes, offsets and counts.
void add_vocabulary(nn::Safetensors& file, const Vocabulary& vocabulary);
Vocabulary read_vocabulary(const nn::Safetensors& file);

/// The words that the network's ids stand for. They are stored apart only if some have no vector.
void add_network_vocabulary(nn::Safetensors& file, const Vocabulary& vocabulary);
Vocabulary read_network_vocabulary(const nn::Safetensors& file);

/// Adds the words, any n-grams, and a view of the values as the array "vectors", which the metadata
/// then names.
void add_vectors(nn::Safetensors& file, const WordVectors& vectors);

/// The array that the metadata's "vectors" names, and its words. The values are not copied: the
/// result shares the file's memory.
WordVectors read_vectors(const nn::Safetensors& file);

/// Little-endian numbers of one of safetensors' types F16, BF16, F32 and F64.
std::vector<float> as_floats(std::string_view bytes, const std::string& dtype);

}  // namespace models
