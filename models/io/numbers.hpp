// Numbers and dates, as files spell them.
#pragma once

#include <optional>
#include <string>

namespace models {

/// The number that all of `field` spells. It may have a leading +, or be infinite or NaN.
std::optional<double> parse_number(std::string_view field);

/// The same with 64 bits of precision, which a time in nanoseconds needs.
std::optional<long double> parse_long_number(std::string_view field);

/// The seconds since 1970 of a date in this format of strptime; or, without one, of an ISO 8601
/// date, such as 2024-03-01 or 2024-03-01T14:05:09.25+01:00. Without a zone, it is taken as UTC.
std::optional<long double> parse_date(std::string_view text,
                                      const std::optional<std::string>& format = {});

/// Whether a cell has no value, as R, pandas and databases write that.
bool is_missing(std::string_view cell);

/// "31" for "31.0", which is how pandas saves it in a column with a gap. Any other text stays.
std::string_view without_zero_fraction(std::string_view id);

/// The same, and "100000" for R's "1e+05". Throws for a number that has lost its last digits.
std::string plain_id(std::string_view id);

}  // namespace models
