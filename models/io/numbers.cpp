#include "models/io/numbers.hpp"

#include <charconv>
#include <chrono>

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

  double time_of_day() {
    double seconds = 3600.0 * number(1, 2, 24);
    if (skip(":")) seconds += 60 * number(2, 2, 59);
    if (skip(":")) seconds += number(2, 2, 60);
    if (!skip(".,")) return seconds;
    for (double place = 10; !rest.empty() && rest[0] >= '0' && rest[0] <= '9'; place *= 10)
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

}  // namespace

std::optional<double> parse_number(std::string_view field) {
  if (field.starts_with('+') && !field.starts_with("+-")) field.remove_prefix(1);
  double number = 0;
  const auto [end, error] = std::from_chars(field.data(), field.data() + field.size(), number);
  if (error != std::errc() || end != field.data() + field.size()) return std::nullopt;
  return number;
}

std::optional<double> parse_date(std::string_view text) {
  using namespace std::chrono;
  DateCursor cursor{text};
  const year y(cursor.number(4, 4, 9999));
  if (!cursor.skip("-/")) return std::nullopt;
  const month m(cursor.number(1, 2, 12));
  const day d(cursor.skip("-/") ? cursor.number(1, 2, 31) : 1);
  double seconds = 86400.0 * static_cast<double>(sys_days(y / m / d).time_since_epoch().count());
  if (cursor.skip("Tt ")) seconds += cursor.time_of_day();
  seconds -= cursor.zone();
  if (!cursor.is_valid || !cursor.rest.empty() || !(y / m / d).ok()) return std::nullopt;
  return seconds;
}

}  // namespace models
