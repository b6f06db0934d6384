#include "models/text/units.hpp"

namespace models {
namespace {

// A longer paragraph is searched for sentences this many bytes at a time.
constexpr std::size_t longest_paragraph = 1 << 16;

}  // namespace

void UnitSplitter::write(std::string_view text) {
  if (unit_ == TextUnit::stream) return sink_(text, false);
  while (!text.empty()) {
    const std::string_view part = text.substr(0, text.find('\n'));
    const bool ends_line = part.size() < text.size();
    if (unit_ == TextUnit::line) {
      sink_(part, ends_line);
    } else {
      add_prose(part, ends_line);
    }
    text.remove_prefix(part.size() + (ends_line ? 1 : 0));
  }
}

void UnitSplitter::finish() {
  end_paragraph();
  sink_({}, true);
}

// Lines are unwrapped first, since to ICU every line end is a sentence's end.
void UnitSplitter::add_prose(std::string_view part, bool ends_line) {
  line_is_blank_ = line_is_blank_ && trim(part).empty();
  paragraph_.append(part).append(ends_line ? " " : "");

  std::string_view rest = paragraph_;
  while (rest.size() > longest_paragraph) {
    const auto& sentences = breaker_.sentences(whole_characters(rest, longest_paragraph));
    // The last may go on, so it waits; if it is the only one, its first half need not.
    const std::size_t whole = sentences.size() - 1;
    for (std::size_t i = 0; i < whole; ++i) sink_(sentences[i], true);
    if (whole > 0) {
      rest.remove_prefix(sentences.back().data() - rest.data());
    } else {
      const std::string_view half = whole_characters(rest, longest_paragraph / 2);
      sink_(half, false);
      rest.remove_prefix(half.size());
    }
  }
  paragraph_.erase(0, paragraph_.size() - rest.size());

  if (ends_line && line_is_blank_) end_paragraph();
  line_is_blank_ = line_is_blank_ || ends_line;
}

void UnitSplitter::end_paragraph() {
  if (paragraph_.empty()) return;
  for (const auto sentence : breaker_.sentences(paragraph_)) sink_(sentence, true);
  paragraph_.clear();
}

}  // namespace models
