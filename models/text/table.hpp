// Tables, for programs that need more of one than its text.
#pragma once

#include <string>
#include <vector>

#include "nn/io/files.hpp"

namespace models {

/// The cell of this column in each row of a CSV or TSV file, which is read as a corpus would be.
std::vector<std::string> read_column(const nn::Path& path, const std::string& column);

}  // namespace models
