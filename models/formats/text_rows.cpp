#include "models/formats/text_rows.hpp"

#include <fast_float/fast_float.h>

#include <cmath>
#include <utility>

#include "models/model/word_vectors.hpp"
#include "nn/base/error.hpp"
#include "nn/cpu/kernels.hpp"

namespace models {
namespace {

bool is_ascii_space(char byte) { return byte == ' ' || (byte >= '\t' && byte <= '\r'); }

bool is_whole(std::string_view number) {
  return number.find_first_not_of("+-0123456789") == std::string_view::npos;
}

// The usual row, in one pass, as gensim reads it: anything up to the first `separator`, and then
// plain finite values with one between them.
std::optional<std::string_view> parse_plain_row(std::string_view line, std::span<float> values,
                                                char separator) {
  const char* const end = line.data() + line.size();
  const std::string_view word = line.substr(0, line.find(separator));
  const char* at = line.data() + word.size();
  for (float& value : values) {
    if (at == end || *at != separator) return std::nullopt;
    const auto [next, error] = fast_float::from_chars(at + 1, end, value);
    if (error != std::errc()) return std::nullopt;
    at = next;
  }
  if (!std::all_of(at, end, is_ascii_space) || !nn::kernels::all_finite(values))
    return std::nullopt;
  return word;
}

// Where the word ends, if a tab tells that, as in "Web 2.0<tab>0.1 0.2". It does not in a row that
// merely mixes tabs with spaces.
std::optional<std::size_t> tab_after_word(std::string_view line) {
  const std::size_t tab = line.find('\t');
  if (tab == std::string_view::npos) return std::nullopt;
  const auto before = split_fields(line.substr(0, tab));
  const auto after = split_fields(line.substr(tab));
  if (before.empty() || after.empty() || !parse_number(after[0])) return std::nullopt;
  const bool ends_in_value =
      before.size() > 1 && parse_number(before.back()) && !is_whole(before.back());
  const std::string_view values(after.front().begin(), after.back().end());
  const bool is_mixed =
      values.find('\t') != std::string_view::npos && values.find(' ') != std::string_view::npos;
  return ends_in_value && is_mixed ? std::nullopt : std::optional(tab);
}

}  // namespace

std::vector<std::string_view> split_fields(std::string_view line) {
  std::vector<std::string_view> fields;
  for (auto at = line.begin();
       (at = std::find_if_not(at, line.end(), is_ascii_space)) != line.end();) {
    const auto start = std::exchange(at, std::find_if(at, line.end(), is_ascii_space));
    fields.emplace_back(start, at);
  }
  return fields;
}

float parse_value(std::string_view field) {
  const auto number = parse_number(field);
  if (!number) {
    const bool comma = field.find(',') != std::string_view::npos;
    throw nn::Error("\"{:.40}\" is not a number{}", field,
                    comma ? "; write decimals with a point" : "");
  }
  const auto value = static_cast<float>(*number);
  if (!std::isfinite(value)) throw nn::Error("\"{:.40}\" is not a finite 32-bit number", field);
  return value;
}

Index count_values(std::string_view line) {
  const auto fields = split_fields(line);
  if (fields.empty()) return 0;
  const auto is_value = [](std::string_view field) {
    const bool digits = field.find_first_of("0123456789") != std::string_view::npos &&
                        field.find_first_not_of("0123456789+-.,eE") == std::string_view::npos;
    return digits || parse_number(field);
  };
  const auto tab = tab_after_word(line);
  const Index in_word = tab ? std::ssize(split_fields(line.substr(0, *tab))) : 1;
  return std::find_if_not(fields.rbegin(), fields.rend() - in_word, is_value) - fields.rbegin();
}

std::string_view parse_row(std::string_view line, std::span<float> values) {
  if (const auto word = parse_plain_row(line, values, ' ')) return *word;
  if (const auto word = parse_plain_row(line, values, '\t');
      word && word->find(' ') == std::string_view::npos)
    return *word;
  const auto fields = split_fields(line);
  const Index first = std::ssize(fields) - std::ssize(values);
  // A word may hold spaces, as "route 66" does, but must not swallow a value that is one too many.
  const auto tab = tab_after_word(line);
  const bool too_many = tab ? first != std::ssize(split_fields(line.substr(0, *tab)))
                            : first > 1 && parse_number(fields[first - 1]) &&
                                  (!is_whole(fields[first - 1]) || is_whole(fields[first]));
  if (first < 1 || too_many) {
    throw nn::Error("\"{:.40}\" has {} values, not {}", fields.empty() ? "" : fields[0],
                    count_values(line), values.size());
  }
  for (Index k = 0; k < std::ssize(values); ++k) values[k] = parse_value(fields[first + k]);
  return {fields[0].begin(), fields[first - 1].end()};
}

}  // namespace models
