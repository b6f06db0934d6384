#include "models/io/numbers.hpp"

#include <absl/strings/str_replace.h>
#include <absl/time/time.h>
#include <fast_float/fast_float.h>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cmath>

#include "models/io/unicode.hpp"
#include "nn/base/error.hpp"

namespace models {
namespace {

// Takes a text apart from the front, and remembers whether every part was there.
struct DateCursor {
  bool skip(std::string_view any_of) {
    if (rest.empty() || any_of.find(rest[0]) == std::string_view::npos) return false;
    rest.remove_prefix(1);
    return true;
  }

  int number(std::size_t least_digits, std::size_t most_digits, int highest) {
    int value = 0;
    std::size_t digits = 0;
    for (; digits < most_digits && !rest.empty() && rest[0] >= '0' && rest[0] <= '9'; ++digits) {
      value = 10 * value + (rest[0] - '0');
      rest.remove_prefix(1);
    }
    is_valid = is_valid && digits >= least_digits && value <= highest;
    return value;
  }

  long double time_of_day() {
    long double seconds = 3600.0 * number(1, 2, 24);
    if (skip(":")) seconds += 60 * number(2, 2, 59);
    if (skip(":")) seconds += number(2, 2, 60);
    if (!skip(".,")) return seconds;
    for (long double place = 10; !rest.empty() && rest[0] >= '0' && rest[0] <= '9'; place *= 10)
      seconds += number(1, 1, 9) / place;
    return seconds;
  }

  double zone() {
    skip(" ");
    if (rest == "Z" || rest == "z" || rest == "UTC") rest = {};
    const int sign = rest.starts_with('-') ? -1 : 1;
    if (!skip("+-")) return 0;
    const int hours = number(2, 2, 23);
    skip(":");
    return sign * (3600.0 * hours + 60 * number(0, 2, 59));
  }

  std::string_view rest;
  bool is_valid = true;
};

std::optional<long double> parse_formatted(const std::string& text, const std::string& format) {
  absl::Time time;
  std::string error;
  // Python's spellings of fractions, and of numbers without leading zeros.
  const std::string own =
      absl::StrReplaceAll(format, {{"%S.%f", "%E*S"}, {"%f", "%E*f"}, {"%-", "%"}});
  if (!absl::ParseTime(own, text, &time, &error)) return std::nullopt;
  if (absl::ToCivilYear(time, absl::UTCTimeZone()).year() < 100) return std::nullopt;  // %Y for %y.
  const timespec parts = absl::ToTimespec(time);
  return static_cast<long double>(parts.tv_sec) + static_cast<long double>(parts.tv_nsec) / 1e9L;
}

}  // namespace

std::optional<double> parse_number(std::string_view field) {
  if (field.starts_with('+') && !field.starts_with("+-")) field.remove_prefix(1);
  double number = 0;
  const auto [end, error] =
      fast_float::from_chars(field.data(), field.data() + field.size(), number);
  if (error != std::errc() || end != field.data() + field.size()) return std::nullopt;
  return number;
}

// The whole part and the fraction are read apart, since a double holds too few digits for both.
std::optional<long double> parse_long_number(std::string_view field) {
  std::int64_t whole = 0;
  const auto [end, error] = std::from_chars(field.data(), field.data() + field.size(), whole);
  const std::string_view rest = field.substr(end - field.data());
  if (error == std::errc() && rest.empty()) return whole;
  const auto fraction = error == std::errc() && rest.starts_with('.') &&
                                rest.find_first_of("eE") == std::string_view::npos
                            ? parse_number(rest)
                            : std::nullopt;
  if (!fraction) return parse_number(field);
  return static_cast<long double>(whole) + (field.starts_with('-') ? -*fraction : *fraction);
}

bool is_missing(std::string_view cell) {
  constexpr std::array<std::string_view, 11> marks{"",    "NA",   "N/A",  "<NA>", "NaN", "nan",
                                                   "NaT", "None", "NULL", "null", "\\N"};
  return std::ranges::count(marks, trim(cell)) > 0;
}

std::string_view without_zero_fraction(std::string_view id) {
  const std::size_t first = id.starts_with('-') ? 1 : 0;
  const std::size_t point = id.find_first_not_of("0123456789", first);
  if (point == first || point == std::string_view::npos || id[point] != '.') return id;
  const bool has_leading_zero = id[first] == '0' && point > first + 1;
  const bool is_whole = id.find_first_not_of('0', point + 1) == std::string_view::npos;
  return is_whole && !has_leading_zero ? id.substr(0, point) : id;
}

std::string plain_id(std::string_view id) {
  const std::size_t plus = id.find('+');
  const bool has_power = plus != std::string_view::npos && plus > 1 && id.size() == plus + 3 &&
                         (id[1] == '.' || id[1] == ',' || plus == 2);
  std::string plain(without_zero_fraction(id));
  if (!has_power && (plain.size() == id.size() || plain.size() < 16)) return plain;
  std::string spelled(id);
  std::ranges::replace(spelled, ',', '.');
  const auto number = parse_number(spelled);
  if (!number || *number != std::floor(*number)) return plain;
  // Excel writes a capital and six digits, and NumPy nine. R writes a power only for a round
  // number.
  const bool is_rounded = has_power && (id[plus - 1] == 'E' || (plus > 10 && *number >= 1e9));
  if (!is_rounded && std::abs(*number) < 0x1p53) return fmt::format("{:.0f}", *number);
  throw nn::Error("the id {} lost its last digits when it was saved: save its column as text", id);
}

std::optional<long double> parse_date(std::string_view text,
                                      const std::optional<std::string>& format) {
  if (format) return parse_formatted(std::string(text), *format);
  using namespace std::chrono;
  DateCursor cursor{text};
  const year y(cursor.number(4, 4, 9999));
  if (!cursor.skip("-/")) return std::nullopt;
  const month m(cursor.number(1, 2, 12));
  const day d(cursor.skip("-/") ? cursor.number(1, 2, 31) : 1);
  long double seconds =
      86400.0 * static_cast<double>(sys_days(y / m / d).time_since_epoch().count());
  if (cursor.skip("Tt ")) seconds += cursor.time_of_day();
  seconds -= cursor.zone();
  if (!cursor.is_valid || !cursor.rest.empty() || !(y / m / d).ok()) return std::nullopt;
  return seconds;
}

}  // namespace models
