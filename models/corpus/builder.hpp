// From records of tokens, whoever supplies them, to ids and counts.
#pragma once

#include "models/corpus/corpus.hpp"
#include "models/corpus/stop_filter.hpp"
#include "models/corpus/supply.hpp"

namespace models {

/// A corpus before its vocabulary is chosen.
struct Scan {
  /// Ids of `words`, and a negative marker after each sentence: -1 - n, where n is the number of
  /// records that end there. So -1 ends a sentence inside a record, -2 ends the record too, and -4
  /// is followed by two empty records.
  Spool spool;
  nn::Index leading_records = 0;  ///< The empty ones before the first sentence.
  Tally words;
  std::vector<nn::Index> counts;  ///< Zero for stop words.
  TokenCounts tokens;             ///< Rare tokens still count as kept.
  std::uint64_t text_checksum = 0;
  std::vector<nn::Path> files;
  Pipeline pipeline;
  SourceNotes notes;
  std::vector<std::string> sample_texts;
  std::vector<std::vector<nn::Id>> sample_ids;

  std::vector<std::string> labels;  ///< Of each record, if they are wanted.
  Vocabulary classes;               ///< The different labels, once they have been counted.

  Scan copy() const;

  /// Visits the ids of each record in turn, the empty ones too.
  void for_each_record(const std::function<void(std::span<const nn::Id>)>& visit) const;
};

/// Counts tokens, drops stop words and joins phrases.
class CorpusBuilder {
 public:
  /// `progress` is told the tokens so far now and then, and may throw to stop the work.
  explicit CorpusBuilder(const CorpusOptions& options,
                         std::function<void(nn::Index)> progress = {});

  /// Adds one sentence, as the next record. Its tokens are taken as they are.
  void add_record(const std::vector<std::string>& tokens) { add_sentence(tokens, true); }

  /// Adds the records of the supply, or else of the files that the options name.
  void read(const Supply& supply = {}, const FolderFilter& filter = {});

  /// A corpus without tokens is an error that says what removed them, unless it `may_be_empty`.
  /// Phrases that are `known`, for each pass, are joined besides any that are found.
  Scan finish(std::vector<Phrases> known = {}, bool may_be_empty = false) &&;

 private:
  void add_sentence(std::span<const std::string> tokens, bool ends_record);
  Reading read_all_items(const RowSupply& rows, const FolderFilter& filter);
  Reading read_text(const RowSupply& rows, const FolderFilter& filter);
  void add_ids(std::span<const nn::Id> ids);
  void write_ending();
  void poll() const;

  CorpusOptions options_;
  std::function<void(nn::Index)> progress_;
  Scan scan_;
  StopFilter stop_filter_;
  std::vector<nn::Index> stopped_;  // By id.
  nn::Index since_poll_ = 0;
  bool sentence_ended_ = false;  // Since the last token, as are these:
  nn::Id records_ended_ = 0;
  std::vector<Sample> samples_;
};

/// Reads a text as a model's own was read. `source` says where it is and how it is stored.
Scan scan_through(const Pipeline& pipeline, CorpusOptions source, const Supply& supply,
                  const FolderFilter& filter = {},
                  const std::function<void(nn::Index)>& progress = {});

}  // namespace models
