#include "models/text/plain_words.hpp"

#include <unicode/uchar.h>
#include <unicode/unorm2.h>
#include <unicode/utf8.h>

#include <array>
#include <atomic>

namespace models {
namespace {

// What a character does under the rules of Unicode's annex 29.
enum class Role : std::uint16_t {
  not_yet_known,
  letter,
  digit,
  hebrew,  // A quotation mark after it is part of the word.
  hangul,  // It does not join other letters.
  mark,
  ordered_mark,  // Two in a row might need sorting.
  apostrophe,
  joiner,  // Such as the point in 3.5, which matters only inside a word.
  hyphen,
  gap,
  hard,
};

struct Character {
  Role role;
  char16_t lower;
};

[[gnu::noinline]] Role role_of(UChar32 c) {
  const auto has = [c](UProperty property) { return u_getIntPropertyValue(c, property); };
  const auto is_stable = [](UChar32 one) {
    return u_getIntPropertyValue(one, UCHAR_NFC_QUICK_CHECK) == UNORM_YES;
  };
  constexpr std::u16string_view special = u"#@+/\u0130\u2010\u2011";
  if (!is_stable(c) || !is_stable(u_tolower(c)) ||
      special.find(static_cast<char16_t>(c)) != special.npos ||
      has(UCHAR_EXTENDED_PICTOGRAPHIC) != 0 || has(UCHAR_DEFAULT_IGNORABLE_CODE_POINT) != 0)
    return Role::hard;
  if (c == '\'' || c == 0x2019) return Role::apostrophe;
  if (c == '-') return Role::hyphen;
  if (c >= 0xac00 && c <= 0xd7a3) return Role::hangul;
  if (c >= 0x2e80 || has(UCHAR_LINE_BREAK) == U_LB_COMPLEX_CONTEXT ||
      has(UCHAR_HANGUL_SYLLABLE_TYPE) != 0)
    return Role::hard;
  const auto is = [c](std::uint32_t categories) { return (U_GET_GC_MASK(c) & categories) != 0; };
  switch (has(UCHAR_WORD_BREAK)) {
    case U_WB_ALETTER:
      return is(U_GC_L_MASK) ? Role::letter : Role::hard;
    case U_WB_HEBREW_LETTER:
      return Role::hebrew;
    case U_WB_NUMERIC:
      return is(U_GC_ND_MASK) ? Role::digit : Role::hard;
    case U_WB_EXTEND:
      return u_getCombiningClass(c) == 0 ? Role::mark : Role::ordered_mark;
    case U_WB_MIDLETTER:
    case U_WB_MIDNUM:
    case U_WB_MIDNUMLET:
    case U_WB_DOUBLE_QUOTE:
      return Role::joiner;
    case U_WB_OTHER:
      return is(U_GC_P_MASK | U_GC_S_MASK) ? Role::gap : Role::hard;
    default:
      return Role::hard;
  }
}

// ICU is asked once for each character that occurs.
inline Character character(UChar32 c) {
  static std::array<std::atomic<Character>, 0x10000> known{};
  if (c < 0 || c > 0xffff) return {Role::hard, 0};
  Character found = known[c].load(std::memory_order_relaxed);
  if (found.role == Role::not_yet_known) {
    found = {role_of(c), static_cast<char16_t>(u_tolower(c))};
    known[c].store(found, std::memory_order_relaxed);
  }
  return found;
}

bool is_in_word(Role role) { return role >= Role::letter && role <= Role::ordered_mark; }

// Whether the rules for this character after those two are the plain ones.
bool is_plain(Role earlier, Role last, Role role) {
  using enum Role;
  if (role == letter && last == letter) return true;
  if (role == hard) return false;
  if (role == mark || role == ordered_mark)
    return is_in_word(last) && last != hebrew && last != hangul && (role == mark || last != role);
  if (!is_in_word(role)) return last != hebrew || role != apostrophe;
  if (is_in_word(last)) return (role == hangul) == (last == hangul);
  if (last == hyphen) return role != digit;
  if (last == apostrophe) return !is_in_word(earlier) || (earlier == letter && role == letter);
  return last != joiner || !is_in_word(earlier);
}

}  // namespace

bool split_plain_words(std::string_view text, bool lowercase, std::string& words) {
  words.resize(2 * text.size() + 1);  // A lower-case letter may take more bytes.
  auto* const out = reinterpret_cast<std::uint8_t*>(words.data());
  const auto* const bytes = reinterpret_cast<const std::uint8_t*>(text.data());
  const int size = static_cast<int>(text.size());
  int written = 0;
  Role earlier = Role::gap;
  Role last = Role::gap;
  for (int at = 0; at < size;) {
    UChar32 c = 0;
    U8_NEXT(bytes, at, size, c);  // NOLINT(bugprone-inc-dec-in-conditions)
    const auto [role, lower] = character(c);
    // A capital sigma has another lower case at the end of a word, and ".net" is a web token.
    if (!is_plain(earlier, last, role) || (c == 0x3a3 && written > 0) ||
        (last == Role::joiner && lower == 'n'))
      return false;
    if (is_in_word(role)) {
      if (last == Role::apostrophe && is_in_word(earlier)) out[written - 1] = '\'';
      U8_APPEND_UNSAFE(out, written,
                       lowercase ? lower : c);  // NOLINT(bugprone-inc-dec-in-conditions)
    } else if (is_in_word(last)) {
      out[written++] = ' ';
    }
    earlier = last;
    last = role;
  }
  if (is_in_word(last)) out[written++] = ' ';
  words.resize(written);
  return true;
}

}  // namespace models
