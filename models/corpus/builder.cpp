#include "models/corpus/builder.hpp"

#include "models/corpus/counter.hpp"
#include "models/corpus/event_log.hpp"
#include "models/corpus/phrases.hpp"
#include "models/text/stop_words.hpp"

namespace models {
namespace {

std::string why_empty(const CorpusOptions& options, const Scan& scan, bool saw_text) {
  const TokenCounts& tokens = scan.tokens;
  if (tokens.stopped > 0) {
    return "corpus.stop_words leaves out every word; shorten it, or set it to []";
  }
  if (tokens.filtered > 0) return "every token holds a digit; set corpus.drop_digits to false";
  if (tokens.too_long > 0) {
    return fmt::format("every token is longer than {} bytes; separate them by spaces",
                       nn::with_commas(longest_token));
  }
  if (options.where && !saw_text && scan.notes.incomplete_events == 0)
    return fmt::format("no row passes corpus.where, which is {}", nn::join(options.conditions()));
  if (scan.notes.incomplete_events > 0) return "every row lacks its item, its session or its time";
  if (!saw_text && !scan.notes.skipped_files.empty())
    return fmt::format("{:.300} is not text; if it is UTF-16, set corpus.encoding",
                       scan.notes.skipped_files[0]);
  if (!saw_text) {
    return options.skip_characters > 0 ? "no text follows corpus.skip_characters; set it to 0"
           : options.column            ? "corpus.column holds no text; choose another"
                                       : "it holds no text";
  }
  if (!options.tokenizer.delete_characters.empty()) {
    return "none is left after corpus.delete_characters; set it to \"\"";
  }
  return fmt::format("corpus.tokenizer finds no word in it; set it to \"{}\"",
                     options.tokenizer.kind == TokenizerKind::letters ? "standard" : "whitespace");
}

}  // namespace

CorpusBuilder::CorpusBuilder(const CorpusOptions& options, std::function<void(Index)> progress)
    : options_(options.resolved()),
      progress_(std::move(progress)),
      stop_filter_(scan_.pipeline.stop_words = stop_tokens(options_), scan_.words,
                   options_.tokenizer) {
  scan_.pipeline.tokenizer = options_.tokenizer;
  scan_.pipeline.unit = options_.unit;
}

void CorpusBuilder::add_sentence(std::span<const std::string> tokens, bool ends_record) {
  for (const std::string& token : tokens) {
    scan_.text_checksum = nn::checksum(token, scan_.text_checksum);
    if (token.size() > longest_token) {
      ++scan_.tokens.too_long;
    } else if (!token.empty()) {
      scan_.words.queue(token);
    }
  }
  std::vector<Id> ids;
  scan_.words.add_queued(ids);
  scan_.counts.resize(scan_.words.size());
  for (const Id id : ids) ++scan_.counts[id];
  ids.push_back(ends_record ? Counter::record_end : Counter::sentence_end);
  add_ids(ids);
  if (samples_.size() < most_samples && !tokens.empty()) {
    const std::vector<std::string> start(tokens.begin(),
                                         tokens.begin() + std::min<Index>(std::ssize(tokens), 40));
    samples_.push_back({nn::join(start, options_.tokenizer.has_items() ? ", " : " "), start});
  }
  since_poll_ += std::ssize(ids);
  if (since_poll_ < 1 << 14) return;
  since_poll_ = 0;
  poll();
}

void CorpusBuilder::read(const Supply& supply, const FolderFilter& filter) {
  if ((supply.records || supply.texts || supply.rows) && !options_.paths().empty())
    throw nn::Error("the corpus is given twice: as corpus.path and as records");
  if ((supply.records || supply.texts) && (options_.column || options_.group_by || options_.where))
    throw nn::Error("corpus.column, where and group_by are for tables, and this corpus is none");
  if ((supply.records || supply.texts) && options_.labels == Labels::wanted)
    throw nn::Error("a classifier needs a label for each text: give a table with both");
  if (supply.records) return supply.records([this](const auto& tokens) { add_record(tokens); });
  const RowSupply rows = [&](const Selection& selection, const RecordSink& sink) {
    const auto pass_on = [&](Record& record) {
      scan_.text_checksum =
          nn::checksum(record.list ? nn::join(*record.list) : record.text, scan_.text_checksum);
      sink(record);
    };
    if (supply.rows) return supply.rows(selection, pass_on);
    supply.texts([&](const std::string& text) {
      Record record{text};
      pass_on(record);
    });
  };
  const RowSupply given = supply.rows || supply.texts ? rows : nullptr;
  Reading reading =
      options_.tokenizer.has_items() ? read_all_items(given, filter) : read_text(given, filter);
  scan_.notes = std::move(reading.notes);
  scan_.text_checksum += reading.checksum;
  scan_.files = std::move(reading.files);
  scan_.labels = std::move(reading.labels);
  if (samples_.empty()) samples_ = std::move(reading.samples);
}

Reading CorpusBuilder::read_all_items(const RowSupply& rows, const FolderFilter& filter) {
  EventLog events(options_);
  Index incomplete = 0;
  Reading reading = read_items(
      options_, filter, rows,
      [&](const auto& items, const Record& record, const std::string& file) {
        if (!options_.group_by) return add_record(items);
        const bool is_blank = items.empty() && std::ranges::none_of(record.keys, is_filled);
        if (!events.add(items, record, file) && !is_blank) ++incomplete;
        if (progress_ && record.line % 4096 == 0) progress_(events.size());
      });
  events.drain([&](const Session& session) {
    if (options_.order_by && is_basket(session.ends))
      reading.notes.events_in_baskets += session.ends.back();
    if (!options_.marks_times) return add_record(session.items);
    for (Index start = 0; const Index end : session.ends) {
      add_sentence(std::span(session.items).subspan(start, end - start),
                   end == session.ends.back());
      start = end;
    }
  });
  reading.notes.incomplete_events = incomplete;
  return reading;
}

Reading CorpusBuilder::read_text(const RowSupply& rows, const FolderFilter& filter) {
  Counter counter(options_.tokenizer, scan_.words, scan_.counts, [this](std::span<const Id> ids) {
    add_ids(ids);
    poll();
  });
  Reading reading = read_chunks(options_, filter, rows, [&](Chunk chunk) {
    counter.add(std::move(chunk));
    poll();
  });
  counter.finish();
  scan_.tokens.filtered += counter.filtered;
  scan_.tokens.too_long += counter.too_long;
  return reading;
}

Scan CorpusBuilder::finish(std::vector<Phrases> known, bool may_be_empty) && {
  write_ending();
  scan_.spool.flush();
  if (scan_.labels.empty() && scan_.notes.unlabelled_rows > 0)
    throw nn::Error(
        "no text has a label: set corpus.label to its column, or start each line with a word such "
        "as {}spam",
        label_prefix);
  TokenCounts& tokens = scan_.tokens;
  for (std::size_t id = 0; id < stopped_.size(); ++id) {
    scan_.counts[id] -= stopped_[id];
    tokens.stopped += stopped_[id];
  }
  tokens.read = tokens.kept + tokens.stopped + tokens.filtered + tokens.too_long;
  if (tokens.kept == 0 && !may_be_empty) {
    throw nn::Error("the corpus{}{:.300} gives no tokens: {}", options_.paths().empty() ? "" : " ",
                    nn::join(options_.paths()), why_empty(options_, scan_, !samples_.empty()));
  }
  for (const Sample& sample : samples_) {
    scan_.sample_texts.push_back(sample.text);
    std::vector<Id> ids;
    for (const auto& token : sample.tokens) {
      if (const auto id = scan_.words.find(token)) ids.push_back(*id);
    }
    scan_.sample_ids.emplace_back(stop_filter_.kept(ids)).push_back(Corpus::sentence_end);
  }
  scan_.pipeline.phrases = std::move(known);
  auto& passes = scan_.pipeline.phrases;
  passes.resize(std::max(std::ssize(passes), *options_.phrases.passes));
  for (Index pass = 0; pass < std::ssize(passes); ++pass) {
    const auto tick = [this] { poll(); };
    if (pass < options_.phrases.passes)
      passes[pass].merge(
          find_phrases(options_.phrases, scan_.spool, scan_.words, scan_.counts, tick));
    const Index joined =
        join_phrases(passes[pass], scan_.spool, scan_.words, scan_.counts, scan_.sample_ids, tick);
    tokens.joined += joined;
    tokens.kept -= joined;
  }
  std::erase(scan_.files, "-");
  if (const auto file = options_.stop_file()) scan_.files.push_back(*file);
  return std::move(scan_);
}

void CorpusBuilder::add_ids(std::span<const Id> ids) {
  stop_filter_.pass(ids, [this](Id id, bool is_stopped) {
    if (id < 0) {
      sentence_ended_ = true;
      if (id == Counter::record_end && ++records_ended_ == nn::largest_id) write_ending();
    } else if (is_stopped) {
      stopped_.resize(std::max<std::size_t>(stopped_.size(), id + 1));
      ++stopped_[id];
    } else {
      if (sentence_ended_) write_ending();
      ++scan_.tokens.kept;
      scan_.spool.push(id);
    }
  });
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

void CorpusBuilder::poll() const {
  if (progress_) progress_(scan_.tokens.kept);
}

Scan Scan::copy() const {
  return {spool.copy(), leading_records, words,        counts,     tokens, text_checksum, files,
          pipeline,     notes,           sample_texts, sample_ids, labels, classes};
}

void Scan::for_each_record(const std::function<void(std::span<const Id>)>& visit) const {
  std::vector<Id> record;
  for (Index i = 0; i < leading_records; ++i) visit(record);
  spool.for_each([&](const std::vector<Id>& ids) {
    for (const Id id : ids) {
      if (id >= 0) record.push_back(id);
      for (Index ended = -1 - Index{id}; ended > 0; --ended) {
        visit(record);
        record.clear();
      }
    }
  });
}

Scan scan_through(const Pipeline& pipeline, CorpusOptions source, const Supply& supply,
                  const FolderFilter& filter, const std::function<void(Index)>& progress) {
  source.tokenizer = pipeline.tokenizer;
  source.stop_words = pipeline.stop_words;
  source.phrases = {};
  // In plain text, sentences would make each paragraph one record.
  if (source.column && pipeline.unit == TextUnit::sentence) source.unit = TextUnit::sentence;
  CorpusBuilder builder(source, progress);
  builder.read(supply, filter);
  return std::move(builder).finish(pipeline.phrases, true);
}

}  // namespace models
