// Numbers and dates, as files spell them.
#pragma once

#include <optional>
#include <string_view>

namespace models {

/// The number that all of `field` spells. It may have a leading +, or be infinite or NaN.
std::optional<double> parse_number(std::string_view field);

/// The seconds since 1970 of an ISO 8601 date, such as 2024-03-01 or 2024-03-01T14:05:09.25+01:00.
/// A time without a zone is taken as UTC.
std::optional<double> parse_date(std::string_view text);

}  // namespace models
