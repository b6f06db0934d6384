// Text to token ids in two stages: a Scan reads and counts, then a Corpus chooses the vocabulary.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "models/text/options.hpp"
#include "models/text/spool.hpp"
#include "models/text/vocabulary.hpp"

namespace models {

/// What became of every token: `read` is the sum of the rest.
struct TokenCounts {
  nn::Index read = 0;
  nn::Index stopped = 0;
  nn::Index filtered = 0;  ///< By `drop_digits`.
  nn::Index too_long = 0;
  nn::Index joined = 0;  ///< Absorbed into the token before, as a phrase.
  nn::Index rare = 0;    ///< Left out by `min_count` or `max_size`.
  nn::Index kept = 0;
};

/// The start of a sentence as it was read, and the tokens of it that the model sees.
struct Sample {
  std::string text{};
  std::vector<std::string> tokens{};
};

/// One pass over the sources. A corpus without tokens is an error that says what removed them.
class Scan {
 public:
  /// `progress` is called now and then with the tokens so far, and may throw to stop the scan.
  explicit Scan(const CorpusOptions& options,
                const std::function<void(nn::Index tokens)>& progress = {});
  Scan(Scan&&) noexcept;
  ~Scan();

  /// The tokens left after stop words and phrases.
  nn::Index tokens() const;

 private:
  friend class Corpus;
  struct Result;
  std::unique_ptr<Result> result_;
};

/// A vocabulary, and the text as a list of its ids with `sentence_end` after each sentence.
class Corpus {
 public:
  static constexpr nn::Id sentence_end = -1;

  /// The words of `base` keep their ids however rare they are here, new words follow them, and the
  /// vocabulary's counts are the sums of both.
  Corpus(Scan&& scan, const VocabularyOptions& options, const Vocabulary* base = nullptr);

  const Vocabulary& vocabulary() const { return vocabulary_; }

  /// Each word's occurrences in this corpus alone.
  std::span<const nn::Index> counts() const { return counts_; }

  /// The entries in the list: kept tokens plus sentences. No sentence is empty.
  nn::Index size() const { return spool_.size(); }

  /// Fills `out` with the entries from `first` on. Threads may read at the same time.
  void read(nn::Index first, std::span<nn::Id> out) const { spool_.read(first, out); }

  nn::Index sentences() const { return sentences_; }
  nn::Index longest_sentence() const { return longest_sentence_; }

  /// A hash of the words and the entries.
  std::uint64_t fingerprint() const { return fingerprint_; }

  const TokenCounts& tokens() const { return tokens_; }

  /// The first few sentences.
  const std::vector<Sample>& samples() const { return samples_; }

  /// The files that were read, the stop list's too.
  const std::vector<nn::Path>& files() const { return files_; }

 private:
  void renumber(std::span<const nn::Id> final_ids);

  Spool spool_;
  TokenCounts tokens_;
  std::vector<nn::Path> files_;
  Vocabulary vocabulary_;
  std::vector<nn::Index> counts_;
  std::vector<Sample> samples_;
  nn::Index sentences_ = 0;
  nn::Index longest_sentence_ = 0;
  std::uint64_t fingerprint_ = 0;
};

}  // namespace models
