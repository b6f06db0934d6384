#include "models/text/scan.hpp"

#include <algorithm>

#include "models/text/phrases.hpp"
#include "models/text/sources.hpp"
#include "models/text/stop_words.hpp"
#include "models/text/units.hpp"
#include "nn/error.hpp"

namespace models {
namespace {

using nn::Id;
using nn::Index;

constexpr std::size_t sample_count = 15;
constexpr std::size_t sample_bytes = 200;
constexpr Index batch_size = 256;
constexpr Index bytes_between_reports = 1 << 20;

std::string why_empty(const CorpusOptions& options, const TokenCounts& tokens, bool saw_text) {
  if (tokens.stopped > 0) {
    return "corpus.stop_words leaves out every word; shorten it, or set it to []";
  }
  if (tokens.filtered > 0) return "every token holds a digit; set corpus.drop_digits to false";
  if (tokens.too_long > 0) {
    return fmt::format("every token is longer than {} bytes; separate them by spaces",
                       nn::with_commas(longest_token));
  }
  if (!saw_text) {
    return options.skip_characters > 0 ? "no text follows corpus.skip_characters; set it to 0"
           : options.column            ? "corpus.column holds no text; choose another"
                                       : "it holds no text";
  }
  if (!options.tokenizer.delete_characters.empty()) {
    return "none is left after corpus.delete_characters; set it to \"\"";
  }
  return fmt::format("corpus.tokenizer finds no word in it; set it to \"{}\"",
                     options.tokenizer.kind == TokenizerKind::letters ? "unicode" : "whitespace");
}

}  // namespace

// Takes units of text, and leaves ids, counts and samples in a Result.
class Scan::Result::Counter {
 public:
  Counter(Result& result, const CorpusOptions& options)
      : result_(result),
        tokenizer_(options.tokenizer),
        stream_(tokenizer_, [this](std::string_view token) { queue(token); }) {
    // Stop words take the first ids, so that one look-up serves both purposes.
    for (const auto& word : stop_tokens(options)) result_.words.add(word);
    stop_words_ = result_.words.size();
  }

  void write(std::string_view part, bool ends) {
    if (result_.sample_texts.size() < sample_count) collect_sample(part, ends);
    stream_.write(part);
    if (!ends) return;
    stream_.flush();
    count_queued();
    if (result_.tokens.kept > sentence_start_) result_.spool.push(Corpus::sentence_end);
    sentence_start_ = result_.tokens.kept;
  }

  void finish() {
    result_.spool.flush();
    TokenCounts& total = result_.tokens;
    total.filtered = stream_.filtered();
    total.too_long = stream_.too_long();
    total.read = total.kept + total.stopped + total.filtered + total.too_long;
    for (auto& text : result_.sample_texts) {
      auto& ids = result_.sample_ids.emplace_back();
      for (const auto& token : tokenizer_.tokens(text)) {
        if (const auto id = result_.words.find(token); id >= stop_words_) ids.push_back(*id);
      }
      ids.push_back(Corpus::sentence_end);
    }
  }

 private:
  void queue(std::string_view token) {
    result_.words.queue(token);
    if (result_.words.queued() == batch_size) count_queued();
  }

  void count_queued() {
    result_.words.add_queued(ids_);
    result_.counts.resize(result_.words.size());
    const Index stopped = std::erase_if(ids_, [&](Id id) { return id < stop_words_; });
    result_.tokens.stopped += stopped;
    result_.tokens.kept += std::ssize(ids_);
    for (const Id id : ids_) {
      ++result_.counts[id];
      result_.spool.push(id);
    }
  }

  // Keeps the start of a unit, with single spaces for all white space and control characters.
  void collect_sample(std::string_view part, bool ends) {
    while (!part.empty() && sample_.size() <= sample_bytes) {
      const char* first = part.data();
      if (!is_space(take_character(part))) {
        sample_.append(first, part.data() - first);
      } else if (!sample_.empty() && !sample_.ends_with(' ')) {
        sample_ += ' ';
      }
    }
    if (!ends || sample_.empty()) return;
    if (sample_.size() > sample_bytes) {
      sample_.resize(std::min(sample_.rfind(' '), sample_.size()));
      sample_ += " \u2026";
    }
    result_.sample_texts.emplace_back(trim(sample_));
    sample_.clear();
  }

  Result& result_;
  Tokenizer tokenizer_;
  TokenStream stream_;
  Index stop_words_ = 0;
  Index sentence_start_ = 0;
  std::vector<Id> ids_;
  std::string sample_;
};

Scan::Scan(const CorpusOptions& options, const std::function<void(Index)>& progress)
    : result_(std::make_unique<Result>()) {
  Result& result = *result_;
  const PhraseOptions phrases = options.phrases.resolved();
  const auto report = [&] {
    if (progress) progress(tokens());
  };
  result.files = corpus_files(options);

  Result::Counter counter(result, options);
  UnitSplitter units(options.unit,
                     [&](std::string_view part, bool ends) { counter.write(part, ends); });
  Index unreported = 0;
  for (const auto& file : result.files) {
    read_source(file, options, [&](std::string_view text) {
      units.write(text);
      unreported += std::ssize(text);
      if (unreported < bytes_between_reports) return;
      unreported = 0;
      report();
    });
  }
  units.finish();
  counter.finish();
  if (tokens() == 0) {
    throw nn::Error("the corpus {} gives no tokens: {}", nn::join(options.paths()).substr(0, 300),
                    why_empty(options, result.tokens, !result.sample_texts.empty()));
  }

  for (Index pass = 0; pass < *phrases.passes; ++pass) {
    const Index joined =
        join_phrases(phrases, result.spool, result.words, result.counts, result.sample_ids, report);
    result.tokens.joined += joined;
    result.tokens.kept -= joined;
  }
  std::erase(result.files, "-");
  if (const auto file = options.stop_file()) result.files.push_back(*file);
}

Scan::Scan(Scan&&) noexcept = default;
Scan::~Scan() = default;

Index Scan::tokens() const { return result_->tokens.kept; }

}  // namespace models
