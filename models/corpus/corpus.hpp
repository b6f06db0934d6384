// The text as token ids, which is all that a model sees of it. builder.hpp makes one.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "models/corpus/bags.hpp"
#include "models/corpus/pipeline.hpp"
#include "models/corpus/spool.hpp"
#include "models/text/reader.hpp"

namespace models {

/// What became of every token: `read` is the sum of the rest.
struct TokenCounts {
  Index read = 0;
  Index stopped = 0;
  Index filtered = 0;  ///< By `drop_digits`.
  Index too_long = 0;
  Index joined = 0;  ///< Absorbed into the token before, as a phrase.
  Index rare = 0;    ///< Left out by `min_count` or `max_size`.
  Index kept = 0;
};

/// A run of the corpus's entries, from `first` up to `last`.
struct Range {
  Index first = 0;
  Index last = 0;

  Index size() const { return last - first; }

  /// The piece numbered `index` when this one is cut into lengths of `length`.
  Range piece(Index index, Index length) const {
    return {std::min(first + index * length, last), std::min(first + (index + 1) * length, last)};
  }
};

struct Scan;

/// A vocabulary, and the text as a list of its ids with `sentence_end` after each sentence.
class Corpus {
 public:
  static constexpr Id sentence_end = -1;

  /// The words of `base` keep their ids however rare they are here, new words follow them, and the
  /// vocabulary's counts are the sums of both. `poll` is called now and then, and may throw.
  Corpus(Scan&& scan, const VocabularyOptions& options, const Vocabulary* base = nullptr,
         const std::function<void()>& poll = {});

  const Vocabulary& vocabulary() const { return vocabulary_; }

  /// Takes another text, of which only the vocabulary's words are kept. The work follows that
  /// text's size, and not the vocabulary's.
  void replace_text(const Scan& scan);

  /// Each word's rows of the input table: its own alone, unless it is given n-grams.
  const Bags& bags() const { return bags_; }
  void use_ngrams(Ngrams ngrams, double word_share) {
    bags_ = Bags(vocabulary_, std::move(ngrams), word_share);
  }

  Terms& terms() { return bags_.terms; }

  /// The labels of a corpus that has any. Each of its sentences is then a whole text.
  const Vocabulary& labels() const { return labels_; }

  /// What a softmax chooses among: the labels, or else the words.
  const Vocabulary& targets() const { return labels_.size() > 0 ? labels_ : vocabulary_; }

  /// The labelled texts that start in a range, and their labels.
  Texts texts(Range range) const;
  std::span<const Id> labels_in(Range range) const;

  /// A range in parts that fit in memory; or in parts of so many texts, if that is less.
  std::vector<Range> parts(Range range, Index most_texts = 1 << 17) const;

  /// Each word's occurrences in this corpus alone.
  std::span<const Index> counts() const { return counts_; }

  /// The words that occur in it.
  std::span<const Id> present_words() const { return present_words_; }

  /// The counts by which frequent words are thinned out: those above; or, where the vocabulary was
  /// given, its own, since a few sentences cannot tell what is frequent.
  std::span<const Index> frequencies() const {
    return keeps_base_ ? vocabulary_.counts() : counts_;
  }

  /// The counts by which negative samples are drawn. When a model is extended by a shorter text, a
  /// word's count is scaled up to the old text's length as far as its evidence is new. Or a new
  /// word would hardly ever be drawn, and would come to be expected everywhere.
  ///
  /// Where it `adds_events`, an item that the new log has x times as much of is drawn √x times as
  /// often. At x times, one good week would say nothing of how common it is, which suits the
  /// queries of old items; at 1 it would say all, which suits those of new ones.
  std::vector<Index> noise_counts(double exponent) const;

  /// Whether it is a log of items that extends an earlier one.
  bool adds_events() const;

  /// The entries in the list: kept tokens plus sentences. No sentence is empty.
  Index size() const { return spool_.size(); }

  /// Fills `out` with the entries from `first` on. Threads may read at the same time.
  void read(Index first, std::span<Id> out) const { spool_.read(first, out); }

  /// The lines, rows of a table or other records that were given. They keep their numbers, from 0,
  /// even if cleaning left nothing of one; its entries are then an empty range.
  Index records() const { return record_ends_.size() / 2; }
  Range record(Index number) const;

  Index sentences() const { return sentences_; }
  Index longest_sentence() const { return longest_sentence_; }

  /// A hash of the words and the entries; and that with the sizes, to tell corpora apart.
  std::uint64_t fingerprint() const { return fingerprint_; }
  std::string description() const;

  /// A hash of the text as it was given, whatever the settings made of it.
  std::uint64_t text_checksum() const { return text_checksum_; }

  /// The words that share a sentence with another token somewhere.
  Index words_with_context() const { return words_with_context_; }

  const TokenCounts& tokens() const { return tokens_; }

  /// The first few sentences, with the tokens of them that the model sees.
  const std::vector<Sample>& samples() const { return samples_; }

  const Pipeline& pipeline() const { return pipeline_; }
  const SourceNotes& notes() const { return notes_; }

  /// The files that were read, the stop list's too.
  const std::vector<nn::Path>& files() const { return files_; }

 private:
  void count(const Scan& scan, std::span<const Id> final_ids);
  void end_records(Index count, Index position);
  void renumber(std::span<const Id> final_ids, const std::function<void()>& poll,
                std::span<const std::string> labels = {});
  Range text_numbers(Range range) const;

  Spool spool_;
  Spool record_ends_;  // Each is an Index, and so takes the room of two ids.
  TokenCounts tokens_;
  std::vector<nn::Path> files_;
  Pipeline pipeline_;
  SourceNotes notes_;
  Vocabulary vocabulary_;
  Bags bags_;
  Vocabulary labels_;
  std::vector<Id> text_labels_;
  std::vector<Index> text_starts_{0};  // And then the end of the last.
  std::vector<Index> counts_;
  std::vector<Id> present_words_;
  bool keeps_base_;
  bool is_text_new_;
  std::vector<Sample> samples_;
  Index sentences_ = 0;
  Index longest_sentence_ = 0;
  Index words_with_context_ = 0;
  std::uint64_t fingerprint_ = 0;
  std::uint64_t text_checksum_;
};

}  // namespace models
