// Reading anyone's word vectors. docs/formats.md has the formats and their irregular forms.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "models/model/word_vectors.hpp"
#include "nn/io/safetensors.hpp"

namespace models {

constexpr nn::Index most_vector_words = 2'147'483'647;
constexpr nn::Index most_vector_dimensions = 65'536;
constexpr nn::Index longest_vector_word = 65'536;  ///< In bytes.

/// Vectors, with what their file says about them.
struct VectorFile {
  WordVectors vectors;
  std::string format;                              ///< Its name, for people.
  nn::Index repeated_words = 0;                    ///< Rows left out: their word came earlier.
  std::map<std::string, std::string> metadata{};   ///< A model file's; see model_file.hpp.
  std::shared_ptr<const nn::Safetensors> model{};  ///< All of a model file.
  nn::Index skipped_rows = 0;  ///< Their word was empty, or ended in a line feed.
};

/// Reads an output folder, a model file, word2vec text or binary, GloVe text, fastText .vec or
/// .bin, a table, or a matrix with a word list, compressed or not. The content tells which. `poll`
/// is called now and then, and may throw. Of word2vec's and GloVe's formats, only `limit` rows are
/// read.
VectorFile load_vector_file(
    const nn::Path& path, const std::function<void()>& poll = [] {},
    nn::Index limit = most_vector_words);

/// The same for the contents of a model file.
VectorFile vector_file_of(const nn::Safetensors& model);

/// The contents of a model file for some of a file's vectors, with its pipeline and n-grams.
nn::Safetensors as_model_file(const WordVectors& vectors, const VectorFile& source);

inline WordVectors load_vectors(const nn::Path& path) { return load_vector_file(path).vectors; }

}  // namespace models
