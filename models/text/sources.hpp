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

/// Takes the text of the sources.
struct TextSink {
  std::function<void(std::string_view)> write;     ///< Whole characters, cut anywhere.
  std::function<void()> end_record;                ///< Of a table or JSON.
  std::function<void()> end_file;                  ///< Of plain text.
  std::function<void(std::string_view)> add_list;  ///< A record that is tokens already.
};

/// What happened to the text before it became tokens.
struct SourceNotes {
  nn::Index replaced_bytes = 0;
  nn::Index removed_tags = 0;
  std::vector<std::string> skipped_files{};  ///< Those in a folder or an archive that are no text.
};

/// Streams the text of one file or archive, and returns a checksum of its bytes.
std::uint64_t read_source(const nn::Path& file, const CorpusOptions& options, const TextSink& sink,
                          SourceNotes& notes);

}  // namespace models
