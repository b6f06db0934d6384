// The words of a bare matrix, in a file beside it.
#pragma once

#include "models/formats/readers.hpp"

namespace models {

/// The files that may hold them, the likeliest first: those that share the matrix's name, and then
/// those that are called vocab or words.
std::vector<nn::Path> word_lists_beside(const nn::Path& matrix);

/// A word on each line, perhaps with a count or under a header; a JSON list, or an object from
/// words to rows or back; or NumPy's strings.
std::vector<std::string> read_word_list(const nn::Path& path, Index rows);

/// Without their ends. Words are bytes, as in the other formats.
std::vector<std::string> read_lines(const nn::Path& path);

/// The Python dictionary at the start of a .npy file.
std::string read_npy_header(Input& input);

}  // namespace models
