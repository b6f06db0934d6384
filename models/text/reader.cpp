#include "models/text/reader.hpp"

#include <algorithm>
#include <utility>

#include "models/text/markup.hpp"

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

Reading read_chunks(const CorpusOptions& options, const FolderFilter& filter,
                    const std::function<void(Chunk)>& sink) {
  Reading reading{.files = corpus_files(options, filter)};
  const Tokenizer tokenizer(options.tokenizer);
  Chunker chunker(sink);
  std::string sample;
  const auto add = [&](std::string_view part, Ending ending, bool is_list) {
    if (reading.samples.size() < most_samples) extend_sample(sample, part);
    chunker.add(part, ending, is_list);
    if (ending == Ending::nothing || sample.empty()) return;
    reading.samples.push_back(
        finish_sample(std::exchange(sample, {}), is_list ? tokenizer.for_items() : tokenizer));
  };
  UnitSplitter units(options.unit,
                     [&](std::string_view part, Ending ending) { add(part, ending, false); });
  MarkupFilter markup([&](std::string_view text) { units.write(text); });
  const TextSink text_sink{
      .write =
          [&](std::string_view text) {
            options.tokenizer.reads_markup() ? markup.write(text) : units.write(text);
          },
      .end_record =
          [&] {
            markup.flush();
            units.end_record();
          },
      .end_file =
          [&] {
            markup.flush();
            units.end_file();
          },
      .add_list =
          [&](std::string_view items) {
            add(items, options.unit == TextUnit::stream ? Ending::nothing : Ending::record, true);
          }};
  for (const auto& file : reading.files) {
    const std::uint64_t checksum = read_source(file, options, text_sink, reading.notes);
    reading.checksum = nn::checksum(options.column.value_or(""), reading.checksum + checksum);
  }
  units.finish();
  chunker.flush();
  reading.notes.removed_tags = markup.tags();
  return reading;
}

}  // namespace models
