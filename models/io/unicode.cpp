#include "models/io/unicode.hpp"

#include <unicode/brkiter.h>
#include <unicode/locid.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/utext.h>
#include <unicode/utf8.h>

#include <algorithm>

#include "nn/base/error.hpp"

namespace models {
namespace {

void check(UErrorCode status) {
  if (U_FAILURE(status)) throw nn::Error("ICU cannot process the text: {}", u_errorName(status));
}

bool is_invisible(char16_t unit) {
  return unit == 0xad || unit == 0x200e || unit == 0x200f || unit == 0x2060 ||
         (unit >= 0x202a && unit <= 0x202e) || (unit >= 0x2066 && unit <= 0x2069);
}

// ICU's own list of abbreviations lacks these.
bool ends_in_title(std::string_view sentence) {
  sentence = trim(sentence);
  if (!sentence.ends_with('.')) return false;
  std::size_t start = sentence.size() - 1;
  while (start > 0 && std::isalpha(static_cast<unsigned char>(sentence[start - 1])) != 0) --start;
  constexpr std::string_view titles =
      " Dr. St. Jr. Sr. Mr. Mrs. Ms. Messrs. Mme. Mlle. Prof. Rev. Hon. Gen. Col. Capt. Lt. Sgt. "
      "Mt. DR. ST. MR. MRS. ";
  return titles.find(fmt::format(" {} ", sentence.substr(start))) != std::string_view::npos;
}

}  // namespace

char32_t take_character(std::string_view& text) {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(text.data());
  const int most = std::min<std::size_t>(text.size(), U8_MAX_LENGTH);
  int size = 0;
  UChar32 character = 0;
  U8_NEXT_OR_FFFD(bytes, size, most, character);  // NOLINT(bugprone-inc-dec-in-conditions)
  text.remove_prefix(size);
  return character;
}

std::string_view whole_characters(std::string_view text, std::size_t most_bytes) {
  if (text.size() <= most_bytes) return text;
  for (int i = 1; i < U8_MAX_LENGTH && most_bytes > 0 && U8_IS_TRAIL(text[most_bytes]); ++i) {
    --most_bytes;
  }
  return text.substr(0, most_bytes);
}

bool is_space(char32_t character) {
  return character <= ' ' || (character >= 0x7f && character <= 0xa0) || character == 0x200b ||
         character == 0xfeff || u_isUWhiteSpace(character);
}

bool is_digit(char32_t character) { return u_isdigit(character); }

bool is_word_part(char32_t character) {
  return (U_GET_GC_MASK(character) & (U_GC_L_MASK | U_GC_N_MASK | U_GC_M_MASK)) != 0;
}

std::string_view trim(std::string_view text) {
  const char* first = nullptr;
  const char* last = nullptr;
  while (!text.empty()) {
    const char* here = text.data();
    if (is_space(take_character(text))) continue;
    if (first == nullptr) first = here;
    last = text.data();
  }
  return {first, last};
}

std::string normalize(std::string_view text, bool lowercase) {
  auto units = icu::UnicodeString::fromUTF8(text);
  std::int32_t kept = 0;
  for (std::int32_t i = 0; i < units.length(); ++i) {
    const char16_t unit = units[i];
    if (!is_invisible(unit)) units.setCharAt(kept++, unit == u'\u2019' ? u'\'' : unit);
  }
  units.truncate(kept);
  if (lowercase) units.toLower(icu::Locale::getRoot());
  UErrorCode status = U_ZERO_ERROR;
  const auto* sums = icu::Normalizer2::getNFCInstance(status);
  check(status);
  if (!sums->isNormalized(units, status)) units = sums->normalize(units, status);
  check(status);
  std::string result;
  return units.toUTF8String(result);
}

struct Breaker::State {
  const std::vector<std::string_view>& split(std::string_view text, bool into_words) {
    UErrorCode status = U_ZERO_ERROR;
    auto& rules = into_words ? word_rules : sentence_rules;
    if (!rules) {
      rules.reset(into_words
                      ? icu::BreakIterator::createWordInstance("", status)
                      : icu::BreakIterator::createSentenceInstance("en@ss=standard", status));
    }
    // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the size is passed.
    source.adoptInstead(utext_openUTF8(source.orphan(), text.data(), std::ssize(text), &status));
    check(status);
    rules->setText(source.getAlias(), status);
    check(status);
    parts.clear();
    for (int first = 0, last = 0; (last = rules->next()) != UBRK_DONE; first = last) {
      if (into_words && rules->getRuleStatus() < UBRK_WORD_NONE_LIMIT) continue;
      const bool goes_on = !into_words && !parts.empty() && ends_in_title(parts.back());
      if (!goes_on) parts.push_back(text.substr(first, 0));
      parts.back() = {parts.back().data(), text.data() + last};
    }
    return parts;
  }

  std::unique_ptr<icu::BreakIterator> word_rules;
  std::unique_ptr<icu::BreakIterator> sentence_rules;
  icu::LocalUTextPointer source;
  std::vector<std::string_view> parts;
};

Breaker::Breaker() : state_(std::make_unique<State>()) {}
Breaker::~Breaker() = default;

const std::vector<std::string_view>& Breaker::words(std::string_view text) {
  return state_->split(text, true);
}

const std::vector<std::string_view>& Breaker::sentences(std::string_view text) {
  return state_->split(text, false);
}

}  // namespace models
