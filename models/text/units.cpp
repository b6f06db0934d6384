#include "models/text/units.hpp"

namespace models {
namespace {

// A longer paragraph is searched for sentences this many bytes at a time.
constexpr std::size_t longest_paragraph = 1 << 16;

}  // namespace

void UnitSplitter::write(std::string_view text) {
  if (unit_ == TextUnit::stream) return sink_(text, Ending::nothing);
  while (!text.empty()) {
    const std::string_view part = text.substr(0, text.find('\n'));
    const bool ends_line = part.size() < text.size();
    if (unit_ == TextUnit::line) {
      sink_(part, ends_line ? Ending::record : Ending::nothing);
      record_is_open_ = !ends_line;
    } else {
      add_prose(part, ends_line);
    }
    text.remove_prefix(part.size() + (ends_line ? 1 : 0));
  }
}

void UnitSplitter::end_record() {
  if (unit_ == TextUnit::stream) return sink_("\n", Ending::nothing);
  if (!paragraph_.empty()) {
    for (const auto sentence : breaker_.sentences(paragraph_)) sink_(sentence, Ending::sentence);
  }
  sink_({}, Ending::record);
  paragraph_.clear();
  line_is_blank_ = true;
  record_is_open_ = false;
}

void UnitSplitter::end_file() {
  if (record_is_open_ || unit_ == TextUnit::stream) end_record();
}

void UnitSplitter::finish() {
  if (unit_ == TextUnit::stream) sink_({}, Ending::record);
}

// Lines are unwrapped first, since to ICU every line end is a sentence's end.
void UnitSplitter::add_prose(std::string_view part, bool ends_line) {
  line_is_blank_ = line_is_blank_ && trim(part).empty();
  record_is_open_ = record_is_open_ || !line_is_blank_;
  if (record_is_open_) paragraph_.append(part).append(ends_line ? " " : "");

  std::string_view rest = paragraph_;
  while (rest.size() > longest_paragraph) {
    const auto& sentences = breaker_.sentences(whole_characters(rest, longest_paragraph));
    // The last may go on, so it waits; if it is the only one, its first half need not.
    const std::size_t whole = sentences.size() - 1;
    for (std::size_t i = 0; i < whole; ++i) sink_(sentences[i], Ending::sentence);
    if (whole > 0) {
      rest.remove_prefix(sentences.back().data() - rest.data());
    } else {
      const std::string_view half = whole_characters(rest, longest_paragraph / 2);
      sink_(half, Ending::nothing);
      rest.remove_prefix(half.size());
    }
  }
  paragraph_.erase(0, paragraph_.size() - rest.size());

  if (ends_line && line_is_blank_ && record_is_open_) end_record();
  line_is_blank_ = line_is_blank_ || ends_line;
}

}  // namespace models
