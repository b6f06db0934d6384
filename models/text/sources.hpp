// From the paths in a config to the text in them.
#pragma once

#include <functional>
#include <vector>

#include "models/io/bytes.hpp"
#include "models/text/options.hpp"

namespace models {

/// May remove some of a folder's entries before they are read. `is_named` says that the user gave
/// this folder, and not one above it.
using FolderFilter = std::function<void(std::vector<nn::Path>& entries, bool is_named)>;

/// What happened to the text before it became tokens.
struct SourceNotes {
  nn::Index replaced_bytes = 0;
  nn::Index removed_tags = 0;
  nn::Index incomplete_events = 0;  ///< Rows without their item, their session or their time.
  nn::Index events_in_baskets = 0;  ///< Of sessions in which most events have one time.
  nn::Index unlabelled_rows = 0;    ///< Left out for lack of a label, or of any token.
  std::vector<std::string> skipped_files{};  ///< Those in a folder or an archive that are no text.
};

/// The start of a sentence as it was read, and its tokens.
struct Sample {
  std::string text{};
  std::vector<std::string> tokens{};
};

constexpr std::size_t most_samples = 15;

/// fastText's way to label a line of plain text.
constexpr std::string_view label_prefix = "__label__";

/// What a reader saw, besides what it passed on.
struct Reading {
  SourceNotes notes{};
  std::uint64_t checksum = 0;  ///< Of the text, however it is then tokenized.
  std::vector<nn::Path> files{};
  std::vector<Sample> samples{};      ///< The first sentences.
  std::vector<std::string> labels{};  ///< Of each record, if they are wanted.
};

/// Has `read` take each of the corpus's files in turn, and each file of an archive. A folder gives
/// all files below it by name, except hidden ones.
Reading read_sources(const CorpusOptions& options, const FolderFilter& filter,
                     const std::function<void(TextReader&, CorpusFormat)>& read);

}  // namespace models
