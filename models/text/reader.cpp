#include "models/text/reader.hpp"

#include <utility>

#include "models/text/markup.hpp"
#include "models/text/selection.hpp"

namespace models {
namespace {

constexpr std::size_t sample_bytes = 200;
constexpr std::size_t chunk_bytes = 1 << 16;

// Adds to the start of a sentence, with single spaces for all white space and control characters.
void extend_sample(std::string& sample, std::string_view part) {
  while (!part.empty() && sample.size() <= sample_bytes) {
    const char* first = part.data();
    if (!is_space(take_character(part))) {
      sample.append(first, part.data() - first);
    } else if (!sample.empty() && !sample.ends_with(' ')) {
      sample += ' ';
    }
  }
}

Sample finish_sample(std::string text, const Tokenizer& tokenizer) {
  if (text.size() > sample_bytes) {
    text.resize(std::min(text.rfind(' '), text.size()));
    text += " \u2026";
  }
  Sample sample{std::string(trim(text))};
  TokenStream stream(tokenizer, [&](std::string_view token) { sample.tokens.emplace_back(token); });
  stream.write(text);
  stream.flush();
  return sample;
}

// Each element is to be one token, so white space inside it becomes an underscore.
std::string joined_list(const std::vector<std::string>& list) {
  std::string text;
  for (const std::string& element : list) {
    for (std::string_view rest = trim(element); !rest.empty();) {
      const char* first = rest.data();
      const bool is_gap = is_space(take_character(rest));
      text += is_gap ? "_" : std::string_view(first, rest.data());
    }
    text += ' ';
  }
  return text;
}

// A list of tokens may have a "New York", but few tokens with spaces, and no long one.
bool are_sentences(const std::vector<std::string>& list) {
  const auto spaces = [](std::string_view text) { return std::ranges::count(trim(text), ' '); };
  const auto is_sentence = [&](const std::string& text) {
    return spaces(text) >= 4 ||
           (spaces(text) > 0 && trim(text).find_last_of(".!?") == trim(text).size() - 1);
  };
  return 2 * std::ranges::count_if(list, spaces) >= std::ssize(list) &&
         std::ranges::any_of(list, is_sentence);
}

// Moves a word such as __label__spam from the text to the record's key.
Record labelled_line(std::string_view line, nn::Index number, const std::string& file,
                     bool takes_one) {
  Record record{.keys = {""}};
  while (!(line = trim(line)).empty()) {
    std::string_view rest = line;
    std::size_t size = 0;
    while (!rest.empty() && !is_space(take_character(rest))) size = line.size() - rest.size();
    const std::string_view word = line.substr(0, size);
    line = rest;
    if (!word.starts_with(label_prefix)) {
      record.text.append(word).append(" ");
      continue;
    }
    if (takes_one && !record.keys[0].empty() && record.keys[0] != word.substr(label_prefix.size()))
      throw nn::Error("{} line {} has several labels, and a classifier takes one", file, number);
    record.keys[0] = word.substr(label_prefix.size());
  }
  return record;
}

class Chunker {
 public:
  explicit Chunker(std::function<void(Chunk)> sink) : sink_(std::move(sink)) {}

  void add(std::string_view text, Ending ending, bool is_list) {
    // A line that never ends, such as text8's, is cut at a space.
    while (chunk_.text.size() + text.size() > 2 * chunk_bytes) {
      std::size_t cut = text.substr(0, chunk_bytes).find_last_of(" \t\n") + 1;
      if (cut == 0 && chunk_.text.size() + text.size() < 64 * chunk_bytes) break;
      if (cut == 0) cut = whole_characters(text, chunk_bytes).size();
      append(text.substr(0, cut), Ending::nothing, is_list);
      flush();
      text.remove_prefix(cut);
    }
    append(text, ending, is_list);
    if (ending != Ending::nothing && chunk_.text.size() + chunk_.parts.size() >= chunk_bytes)
      flush();
  }

  void flush() { sink_(std::exchange(chunk_, {})); }

 private:
  void append(std::string_view text, Ending ending, bool is_list) {
    if (chunk_.parts.empty()) chunk_.text.reserve(chunk_bytes + chunk_bytes / 8);
    chunk_.text += text;
    chunk_.parts.push_back({text.size(), ending, is_list});
  }

  std::function<void(Chunk)> sink_;
  Chunk chunk_;
};

}  // namespace

Reading read_chunks(const CorpusOptions& options, const FolderFilter& filter, const RowSupply& rows,
                    const std::function<void(Chunk)>& sink) {
  std::vector<Sample> samples;
  const Tokenizer tokenizer(options.tokenizer);
  Chunker chunker(sink);
  std::string sample;
  const auto add = [&](std::string_view part, Ending ending, bool is_list) {
    if (samples.size() < most_samples) extend_sample(sample, part);
    chunker.add(part, ending, is_list);
    if (ending == Ending::nothing || sample.empty()) return;
    samples.push_back(
        finish_sample(std::exchange(sample, {}), is_list ? tokenizer.for_lists() : tokenizer));
  };
  UnitSplitter units(options.unit,
                     [&](std::string_view part, Ending ending) { add(part, ending, false); });
  MarkupFilter markup([&](std::string_view text) { units.write(text); });
  const auto write = [&](std::string_view text) {
    options.tokenizer.reads_markup() ? markup.write(text) : units.write(text);
  };
  const bool wants_labels = options.labels == Labels::wanted;
  std::vector<std::string> labels;
  nn::Index unlabelled = 0;
  const std::vector<std::string> keys(wants_labels ? 1 : 0, options.label.value_or("label"));
  const Selected selected(options, keys, [&](Record& record) {
    if (wants_labels && !is_filled(record.keys[0])) {
      unlabelled += record.list || is_filled(record.text) ? 1 : 0;
      return;
    }
    if (wants_labels) labels.emplace_back(trim(record.keys[0]));
    if (record.list && are_sentences(*record.list)) {
      record.text = nn::join(*record.list, " ");
    } else if (record.list) {
      return add(joined_list(*record.list),
                 options.unit == TextUnit::stream ? Ending::nothing : Ending::record, true);
    }
    std::ranges::replace(record.text, '\n', ' ');
    write(record.text);
    markup.flush();
    units.end_record();
  });
  const auto read_file = [&](TextReader& reader, CorpusFormat format) {
    if (format != CorpusFormat::text) return selected.read(reader, format);
    nn::Index number = 0;
    for (std::string line; options.labels != Labels::none && reader.read_line(line);) {
      Record record = labelled_line(line, ++number, reader.name(), wants_labels);
      selected.sink(record);
    }
    for (std::string_view block; !(block = reader.read()).empty();) write(block);
    markup.flush();
    units.end_file();
  };
  if (rows) rows(selected.selection, selected.sink);
  Reading reading = rows ? Reading() : read_sources(options, filter, read_file);
  units.finish();
  chunker.flush();
  reading.notes.removed_tags = markup.tags();
  reading.notes.unlabelled_rows = unlabelled;
  reading.samples = std::move(samples);
  reading.labels = std::move(labels);
  return reading;
}

}  // namespace models
