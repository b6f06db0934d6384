// From the paths in a config to the text in them.
#pragma once

#include <functional>
#include <vector>

#include "models/text/options.hpp"
#include "models/text/units.hpp"

namespace models {

/// May remove some of a folder's entries before they are read. `is_named` says that the user gave
/// this folder, and not one above it.
using FolderFilter = std::function<void(std::vector<nn::Path>& entries, bool is_named)>;

/// The corpus's files, in order. A folder gives all files below it by name, except hidden ones.
std::vector<nn::Path> corpus_files(const CorpusOptions& options, const FolderFilter& filter);

/// Streams the text of one file or archive into `units`, and returns a checksum of its bytes.
std::uint64_t read_source(const nn::Path& file, const CorpusOptions& options, UnitSplitter& units);

}  // namespace models
