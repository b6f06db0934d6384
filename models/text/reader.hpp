// From a config's files to chunks of text, which threads can tokenize apart.
#pragma once

#include "models/text/sources.hpp"

namespace models {

/// Text that starts and ends between tokens.
struct Chunk {
  struct Part {
    std::size_t size;
    Ending ending;
    bool is_list;  ///< It is tokens already.
  };

  std::string text;
  std::vector<Part> parts;
};

/// The start of a sentence as it was read, and its tokens.
struct Sample {
  std::string text{};
  std::vector<std::string> tokens{};
};

constexpr std::size_t most_samples = 15;

/// What a reader saw, besides the text that it passed on.
struct Reading {
  SourceNotes notes{};
  std::uint64_t checksum = 0;  ///< Of the text, however it is then tokenized.
  std::vector<nn::Path> files{};
  std::vector<Sample> samples{};  ///< The first sentences.
};

Reading read_chunks(const CorpusOptions& options, const FolderFilter& filter,
                    const std::function<void(Chunk)>& sink);

}  // namespace models
