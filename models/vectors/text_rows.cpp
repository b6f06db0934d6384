#include "models/vectors/text_rows.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <utility>

#include "models/vectors/word_vectors.hpp"
#include "nn/base/error.hpp"

namespace models {
namespace {
using nn::Index;

bool is_space(char byte) { return byte == ' ' || (byte >= '\t' && byte <= '\r'); }

bool is_whole(std::string_view number) {
  return number.find_first_not_of("+-0123456789") == std::string_view::npos;
}

// The usual row, in one pass: a word without spaces, and plain finite values.
std::optional<std::string_view> parse_plain_row(std::string_view line, std::span<float> values) {
  const char* const end = line.data() + line.size();
  const std::string_view word(line.begin(), std::ranges::find_if(line, is_space));
  const char* at = line.data() + word.size();
  for (float& value : values) {
    if (at == end || !is_space(*at)) return std::nullopt;
    const auto [next, error] = std::from_chars(at + 1, end, value);
    if (error != std::errc()) return std::nullopt;
    at = next;
  }
  if (word.empty() || !std::all_of(at, end, is_space) || !all_finite(values)) return std::nullopt;
  return word;
}

float parse_value(std::string_view field) {
  const auto number = parse_number(field);
  if (!number) {
    const bool comma = field.find(',') != std::string_view::npos;
    throw nn::Error("\"{:.40}\" is not a number{}", field,
                    comma ? "; write decimals with a point, and spaces between values" : "");
  }
  const auto value = static_cast<float>(*number);
  if (!std::isfinite(value)) throw nn::Error("\"{:.40}\" is not a finite 32-bit number", field);
  return value;
}

}  // namespace

std::vector<std::string_view> split_fields(std::string_view line) {
  std::vector<std::string_view> fields;
  for (auto at = line.begin(); (at = std::find_if_not(at, line.end(), is_space)) != line.end();) {
    const auto start = std::exchange(at, std::find_if(at, line.end(), is_space));
    fields.emplace_back(start, at);
  }
  return fields;
}

std::optional<double> parse_number(std::string_view field) {
  if (field.starts_with('+') && !field.starts_with("+-")) field.remove_prefix(1);
  double number = 0;
  const auto [end, error] = std::from_chars(field.data(), field.data() + field.size(), number);
  if (error != std::errc() || end != field.data() + field.size()) return std::nullopt;
  return number;
}

Index count_values(std::string_view line) {
  const auto fields = split_fields(line);
  if (fields.empty()) return 0;
  const auto is_value = [](std::string_view field) {
    const bool digits = field.find_first_of("0123456789") != std::string_view::npos &&
                        field.find_first_not_of("0123456789+-.,eE") == std::string_view::npos;
    return digits || parse_number(field);
  };
  return std::find_if_not(fields.rbegin(), fields.rend() - 1, is_value) - fields.rbegin();
}

std::string_view parse_row(std::string_view line, std::span<float> values) {
  if (const auto word = parse_plain_row(line, values)) return *word;
  const auto fields = split_fields(line);
  const Index first = std::ssize(fields) - std::ssize(values);
  // A word may hold spaces, as "route 66" does, but must not swallow a value that is one too many.
  const bool too_many = first > 1 && parse_number(fields[first - 1]) &&
                        (!is_whole(fields[first - 1]) || is_whole(fields[first]));
  if (first < 1 || too_many) {
    throw nn::Error("\"{:.40}\" has {} values, not {}", fields.empty() ? "" : fields[0],
                    count_values(line), values.size());
  }
  for (Index k = 0; k < std::ssize(values); ++k) values[k] = parse_value(fields[first + k]);
  return {fields[0].begin(), fields[first - 1].end()};
}

}  // namespace models
