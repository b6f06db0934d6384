#include <algorithm>

#include "models/formats/readers.hpp"
#include "models/formats/text_rows.hpp"
#include "models/io/table.hpp"
#include "models/io/unicode.hpp"

namespace models {
namespace {

using Cells = std::vector<std::string>;

// Where semicolons or tabs separate, a spreadsheet may write decimal commas.
std::string with_point(std::string_view cell) {
  std::string text(trim(cell));
  std::ranges::replace(text, ',', '.');
  return text;
}

// Spreadsheets add empty cells at the end.
Row trimmed(Row row) {
  while (row.cells.size() > 1 && trim(row.cells.back()).empty()) row.cells.pop_back();
  return row;
}

bool has_values(const Row& whole) {
  const Row row = trimmed(whole);
  return row.cells.size() > 1 &&
         std::all_of(row.cells.begin() + 1, row.cells.end(), [](const std::string& cell) {
           return parse_number(with_point(cell)).has_value();
         });
}

// Its columns have names, or are counted from 0 or 1 as pandas counts them.
bool is_header(const Row& whole) {
  const Row row = trimmed(whole);
  const auto names = std::span(row.cells).subspan(1);
  const auto counts_from = [&](std::size_t number) {
    return std::ranges::all_of(
        names, [&](const std::string& name) { return name == std::to_string(number++); });
  };
  if (std::ranges::none_of(names, [](const std::string& name) {
        return parse_number(with_point(name)).has_value();
      }))
    return true;
  const bool is_label =
      names.size() > 2 || row.cells[0].empty() || find_name({"word", "token", "key"}, row.cells[0]);
  return is_label && (counts_from(0) || counts_from(1));
}

LineSource lines_of(Input& input) {
  const char end =
      input.peek(longest_vector_line).find('\n') == std::string_view::npos ? '\r' : '\n';
  return [&input, end](std::string& line) {
    if (input.peek(1).empty()) return false;
    line = input.peek_until(end, longest_vector_line);
    if (line.size() > longest_vector_line)
      throw input.error("a line is longer than {} bytes", longest_vector_line);
    input.skip(line.size() + 1);
    return true;
  };
}

// Rows with tabs and no header are GloVe's, where a quote is part of its word.
bool is_table(Input& input) {
  std::string_view start = input.peek(longest_vector_line).substr(0, longest_vector_line);
  Input copy([&] { return std::exchange(start, {}); }, input.name());
  try {
    const TableReader table(lines_of(copy), input.name(), {});
    const auto& rows = table.preview();
    const auto with_values = std::ranges::count_if(rows, has_values);
    if (table.width() == 1 || 2 * with_values < std::ssize(rows) ||
        rows[0].cells.size() != table.width() || trimmed(rows[0]).cells.size() == 1)
      return false;
    // "word 0,5" has a decimal comma.
    if (table.width() == 2 && table.separator() == ',' && !is_header(rows[0])) return false;
    return table.separator() != '\t' || is_header(rows[0]);
  } catch (const nn::Error&) {
    return false;  // Quotes are words like any other in the remaining formats.
  }
}

}  // namespace

std::optional<TrainedModel> read_vector_table(Input& input) {
  if (!is_table(input)) return std::nullopt;
  TableReader table(lines_of(input), input.name(), {});
  Row row;
  const Row first = trimmed(table.preview()[0]);
  if (is_header(first)) table.next(row);
  const bool is_ours = first.cells[0] == "word" && first.cells[1] == "d1";
  const nn::Index dimensions = std::ssize(first.cells) - 1;
  if (dimensions > most_vector_dimensions)
    throw input.error("its rows have {} values; the limit is {}", dimensions,
                      most_vector_dimensions);
  std::vector<std::string> words;
  std::vector<float> values;
  while (table.next(row)) {
    row = trimmed(std::move(row));
    if (row.cells.size() == 1 && row.cells[0].empty()) continue;
    try {
      if (row.cells.size() != first.cells.size())
        throw nn::Error("\"{:.40}\" has {} values, not {}", row.cells[0], row.cells.size() - 1,
                        dimensions);
      for (const std::string& cell : std::span(row.cells).subspan(1))
        values.push_back(parse_value(with_point(cell)));
    } catch (const nn::Error& cause) {
      throw input.error("line {}: {}", row.line, cause.what());
    }
    words.push_back(row.cells[0].substr(is_ours && row.cells[0].starts_with('\'') ? 1 : 0));
  }
  const auto is_decimal = [](const std::string& word) {
    return word.find('.') != std::string::npos && parse_number(word);
  };
  if (2 * std::ranges::count_if(words, is_decimal) > std::max<nn::Index>(std::ssize(words), 2))
    throw input.error("its rows start with values, not words");
  return collected(std::move(words), std::move(values), dimensions,
                   table.separator() == '\t' ? "TSV" : "CSV", !is_ours);
}

}  // namespace models
