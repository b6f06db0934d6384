// From the paths in a config to the text in them.
#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "models/text/options.hpp"

namespace models {

/// Takes text in parts of whole characters, cut anywhere.
using TextSink = std::function<void(std::string_view)>;

/// The corpus's files, in order. A folder gives all files below it by name, except hidden ones and
/// Wordloom's own results.
std::vector<nn::Path> corpus_files(const CorpusOptions& options);

/// Streams the text of one file or archive. Each record of a table comes as one line. A blank line
/// follows each record and each file, so that no sentence runs on into the next.
void read_source(const nn::Path& file, const CorpusOptions& options, const TextSink& sink);

}  // namespace models
