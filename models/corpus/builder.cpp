#include "models/corpus/builder.hpp"

#include <algorithm>

#include "models/corpus/phrases.hpp"
#include "models/text/stop_words.hpp"
#include "nn/base/error.hpp"

namespace models {
namespace {

constexpr Index batch_size = 256;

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

CorpusBuilder::CorpusBuilder(CorpusOptions options, std::function<void(Index)> progress)
    : options_(std::move(options)), progress_(std::move(progress)) {
  options_.phrases = options_.phrases.resolved();
  // Stop words take the first ids, so that one look-up serves both purposes.
  scan_.stop_words = stop_tokens(options_);
  for (const auto& word : scan_.stop_words) scan_.words.add(word);
  stop_words_ = scan_.words.size();
}

void CorpusBuilder::add_record(const std::vector<std::string>& tokens) {
  for (const std::string& token : tokens) {
    scan_.text_checksum = nn::checksum(token, scan_.text_checksum);
    if (token.size() > longest_token) {
      ++scan_.tokens.too_long;
    } else if (!token.empty()) {
      add_token(token);
    }
  }
  end(Ending::record);
  if (samples_.size() < most_samples && !tokens.empty()) {
    const std::vector start(tokens.begin(),
                            tokens.begin() + std::min<Index>(std::ssize(tokens), 40));
    samples_.push_back({nn::join(start, " "), start});
  }
  if (++records_added_ % 1024 == 0) poll();
}

void CorpusBuilder::read_files(const FolderFilter& filter) {
  const TokenSink sink{[this](std::string_view token) { add_token(token); },
                       [this](Ending ending) { end(ending); }};
  Reading reading = read_tokens(options_, filter, sink, [this] { poll(); });
  scan_.tokens.filtered += reading.filtered;
  scan_.tokens.too_long += reading.too_long;
  scan_.text_checksum += reading.checksum;
  scan_.files = std::move(reading.files);
  if (samples_.empty()) samples_ = std::move(reading.samples);
}

Scan CorpusBuilder::finish() && {
  write_ending();
  scan_.spool.flush();
  TokenCounts& tokens = scan_.tokens;
  tokens.read = tokens.kept + tokens.stopped + tokens.filtered + tokens.too_long;
  if (tokens.kept == 0) {
    throw nn::Error("the corpus{}{:.300} gives no tokens: {}", options_.paths().empty() ? "" : " ",
                    nn::join(options_.paths()), why_empty(options_, tokens, !samples_.empty()));
  }
  for (const Sample& sample : samples_) {
    scan_.sample_texts.push_back(sample.text);
    auto& ids = scan_.sample_ids.emplace_back();
    for (const auto& token : sample.tokens) {
      if (const auto id = scan_.words.find(token); id >= stop_words_) ids.push_back(*id);
    }
    ids.push_back(Corpus::sentence_end);
  }
  for (Index pass = 0; pass < *options_.phrases.passes; ++pass) {
    const Index joined = join_phrases(options_.phrases, scan_.spool, scan_.words, scan_.counts,
                                      scan_.sample_ids, [this] { poll(); });
    tokens.joined += joined;
    tokens.kept -= joined;
  }
  std::erase(scan_.files, "-");
  if (const auto file = options_.stop_file()) scan_.files.push_back(*file);
  return std::move(scan_);
}

void CorpusBuilder::add_token(std::string_view token) {
  scan_.words.queue(token);
  if (scan_.words.queued() == batch_size) count_queued();
}

void CorpusBuilder::end(Ending ending) {
  count_queued();
  sentence_ended_ = true;
  if (ending == Ending::record && ++records_ended_ == nn::largest_id) write_ending();
}

void CorpusBuilder::write_ending() {
  if (scan_.tokens.kept == 0) {
    scan_.leading_records += records_ended_;
  } else {
    scan_.spool.push(-1 - records_ended_);
  }
  sentence_ended_ = false;
  records_ended_ = 0;
}

void CorpusBuilder::count_queued() {
  scan_.words.add_queued(ids_);
  scan_.counts.resize(scan_.words.size());
  scan_.tokens.stopped += std::erase_if(ids_, [&](Id id) { return id < stop_words_; });
  if (sentence_ended_ && !ids_.empty()) write_ending();
  scan_.tokens.kept += std::ssize(ids_);
  for (const Id id : ids_) {
    ++scan_.counts[id];
    scan_.spool.push(id);
  }
}

void CorpusBuilder::poll() const {
  if (progress_) progress_(scan_.tokens.kept);
}

}  // namespace models
