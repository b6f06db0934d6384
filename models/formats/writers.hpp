// Writing word vectors for other tools. Rows are streamed in order, and text has the shortest
// digits that read back as the same floats. A word that the format cannot hold is an error.
#pragma once

#include "models/model/word_vectors.hpp"
#include "nn/io/files.hpp"

namespace models {

/// The first word that word2vec and GloVe files cannot hold: an empty one, one with ASCII white
/// space, or one too long to read back.
std::optional<std::string_view> unwritable_word(const WordVectors& vectors);

/// Vectors whose words those files can hold.
struct Respelled {
  WordVectors vectors;
  std::string notice{};  ///< What was changed, if anything.
};

/// White space becomes _. Where that would merge two words, the respelled one gets ~2 after it.
Respelled without_white_space(const WordVectors& vectors);

void write_word2vec_text(const WordVectors& vectors, nn::OutputFile& file);
void write_word2vec_binary(const WordVectors& vectors, nn::OutputFile& file);
void write_glove(const WordVectors& vectors, nn::OutputFile& file);

/// A header and one record a word. A word that a spreadsheet would compute gets a leading '.
void write_csv(const WordVectors& vectors, nn::OutputFile& file);

/// Whether a spreadsheet might compute this word, once any ' at its start is gone.
bool is_formula(std::string_view word);

/// A word for a table: after a ' if it is a formula, and in quotes if it needs them.
std::string table_cell(std::string_view word, char separator);

/// Where the words of a .npy file go, and those of the Projector's values.
nn::Path word_list_path(const nn::Path& matrix);
nn::Path projector_metadata_path(const nn::Path& values);

/// What comes before the floats of a NumPy matrix.
void write_npy_header(nn::Index rows, nn::Index columns, nn::OutputFile& values);

/// A NumPy matrix, and its words, one a line.
void write_npy(const WordVectors& vectors, nn::OutputFile& values, nn::OutputFile& words);

/// The Embedding Projector's vectors.tsv and metadata.tsv. A formula gets a leading '.
void write_projector(const WordVectors& vectors, nn::OutputFile& values, nn::OutputFile& words);

}  // namespace models
