// From a config's files to records of tokens.
#pragma once

#include "models/text/sources.hpp"

namespace models {

/// Takes what a reader finds.
struct TokenSink {
  std::function<void(std::string_view token)> add;
  std::function<void(Ending)> end;  ///< Of a sentence, or of a record and its last sentence.
};

/// The start of a sentence as it was read, and its tokens.
struct Sample {
  std::string text{};
  std::vector<std::string> tokens{};
};

constexpr std::size_t most_samples = 15;

/// What a reader saw, besides the tokens that it passed on.
struct Reading {
  nn::Index filtered = 0;  ///< By `drop_digits`.
  nn::Index too_long = 0;
  std::uint64_t checksum = 0;  ///< Of the text, however it is then tokenized.
  std::vector<nn::Path> files{};
  std::vector<Sample> samples{};  ///< The first sentences.
};

/// `poll` is called now and then, and may throw to stop the reading.
Reading read_tokens(const CorpusOptions& options, const FolderFilter& filter, const TokenSink& sink,
                    const std::function<void()>& poll);

}  // namespace models
