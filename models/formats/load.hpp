// Reading anyone's word vectors. docs/formats.md has the formats and their irregular forms.
#pragma once

#include <functional>

#include "models/formats/model_file.hpp"

namespace models {

constexpr nn::Index most_vector_words = 2'147'483'647;
constexpr nn::Index most_vector_dimensions = 65'536;
constexpr nn::Index longest_vector_word = 65'536;  ///< In bytes.

/// Reads an output folder, a model file, word2vec text or binary, GloVe text, fastText .vec or
/// .bin, a table, or a matrix with a word list, compressed or not. The content tells which. `poll`
/// is called now and then, and may throw. Words beyond the first `limit` are left out.
TrainedModel load_model(
    const nn::Path& path, const std::function<void()>& poll = [] {},
    nn::Index limit = most_vector_words);

/// Maps a model file or an output folder's, for `read_model`, and reads only its header. Gives
/// nothing for a file of any other kind.
std::optional<nn::Safetensors> map_model_file(const nn::Path& path);

inline WordVectors load_vectors(const nn::Path& path) { return load_model(path).vectors; }

}  // namespace models
