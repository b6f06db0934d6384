#include "models/text/reader.hpp"

#include <algorithm>
#include <utility>

namespace models {
namespace {

constexpr std::size_t sample_bytes = 200;
constexpr std::size_t bytes_between_polls = 1 << 20;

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
  return {std::string(trim(text)), tokenizer.tokens(text)};
}

}  // namespace

Reading read_tokens(const CorpusOptions& options, const FolderFilter& filter, const TokenSink& sink,
                    const std::function<void()>& poll) {
  Reading reading{.files = corpus_files(options, filter)};
  const Tokenizer tokenizer(options.tokenizer);
  TokenStream tokens(tokenizer, sink.add);
  std::string sample;
  std::size_t unpolled = 0;
  UnitSplitter units(options.unit, [&](std::string_view part, Ending ending) {
    if (reading.samples.size() < most_samples) extend_sample(sample, part);
    tokens.write(part);
    unpolled += part.size() + 1;
    if (unpolled >= bytes_between_polls) {
      unpolled = 0;
      poll();
    }
    if (ending == Ending::nothing) return;
    tokens.flush();
    sink.end(ending);
    if (!sample.empty())
      reading.samples.push_back(finish_sample(std::exchange(sample, {}), tokenizer));
  });
  for (const auto& file : reading.files)
    reading.checksum = nn::checksum(options.column.value_or(""),
                                    reading.checksum + read_source(file, options, units));
  units.finish();
  reading.filtered = tokens.filtered();
  reading.too_long = tokens.too_long();
  return reading;
}

}  // namespace models
