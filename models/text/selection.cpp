#include "models/text/selection.hpp"

#include <algorithm>
#include <cmath>

#include "models/io/numbers.hpp"
#include "models/io/unicode.hpp"

namespace models {
namespace {

std::optional<long double> amount(std::string_view text) {
  const auto date = parse_date(text);
  return date ? date : parse_long_number(text);
}

// Several values that one column should equal are a choice. All else must hold together.
bool passes(const std::vector<Condition>& conditions, std::span<const std::string> cells) {
  const auto holds = [&](const Condition& one) {
    return one.holds_for(cells[&one - conditions.data()]);
  };
  return std::ranges::all_of(conditions, [&](const Condition& one) {
    if (one.sign != "=") return holds(one);
    return std::ranges::any_of(conditions, [&](const Condition& other) {
      return other.sign == "=" && other.column == one.column && holds(other);
    });
  });
}

}  // namespace

Condition::Condition(const std::string& text, const CorpusOptions& options)
    : time_format(options.time_format) {
  const std::size_t first = std::min(text.find_first_of("!=<>"), text.size());
  const std::size_t last = std::min(text.find_first_not_of("!=<>", first), text.size());
  column = trim(text.substr(0, first));
  sign = text.substr(first, last - first) == "==" ? "=" : text.substr(first, last - first);
  value = trim(text.substr(last));
  if (value.size() > 1 && value.find_first_of("'\"") == 0 && value.back() == value[0]) {
    value = value.substr(1, value.size() - 2);
  } else if (value.find_first_of("=<>") != std::string::npos &&
             value.find(' ') != std::string::npos) {
    throw nn::Error(R"(give corpus.where a list for several tests, such as ["a=1", "b>2"])");
  }
  constexpr std::array signs{"=", "!=", "<", "<=", ">", ">="};
  if (column.empty() || std::ranges::count(signs, sign) == 0)
    throw nn::Error("corpus.where takes a test such as event=purchase or rating>=4, not \"{}\"",
                    text);
  if (sign != "=" && sign != "!=" && !amount(value))
    throw nn::Error("corpus.where compares only numbers and ISO dates by {}, not \"{}\"", sign,
                    value);
}

bool Condition::holds_for(std::string_view cell) const {
  cell = trim(cell);
  auto date = time_format ? parse_date(cell, time_format) : std::nullopt;
  if (!date) date = parse_date(cell);
  // A day stands for all its times.
  if (date && parse_date(value) && value.find(':') == std::string::npos)
    date = std::floor(*date / 86400) * 86400;
  if (sign == "=" || sign == "!=") {
    const bool is_equal = value.empty()
                              ? is_missing(cell)
                              : without_zero_fraction(cell) == without_zero_fraction(value) ||
                                    (date && date == parse_date(value));
    return is_equal == (sign == "=");
  }
  if (is_missing(cell)) return false;
  const auto given = date ? date : parse_long_number(cell);
  if (!given)
    throw nn::Error("corpus.where compares {}, but \"{:.40}\" is no number such as 1.5, nor a date",
                    column, cell);
  if (given == amount(value)) return sign.ends_with('=');
  return (given < amount(value)) == sign.starts_with('<');
}

Selected::Selected(const CorpusOptions& options, std::vector<std::string> keys, RecordSink kept)
    : selection{options.column, std::move(keys), 0, options.delimiter,
                options.labels != Labels::none},
      sink(std::move(kept)) {
  std::vector<Condition> conditions;
  for (const std::string& text : options.conditions())
    selection.keys.push_back(conditions.emplace_back(text, options).column);
  selection.tested_keys = std::ssize(conditions);
  if (conditions.empty()) return;
  sink = [conditions, pass_on = std::move(sink)](Record& record) {
    if (!passes(conditions, std::span(record.keys).last(conditions.size()))) return;
    record.keys.resize(record.keys.size() - conditions.size());
    pass_on(record);
  };
}

void Selected::read(TextReader& reader, CorpusFormat format) const {
  if (format == CorpusFormat::jsonl) return read_json_records(reader, selection, sink);
  read_table(reader, selection, format == CorpusFormat::tsv, sink);
}

}  // namespace models
