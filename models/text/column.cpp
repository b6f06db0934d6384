// The column with the text, in a table that may have a title above its header.
#include <algorithm>

#include "models/text/records.hpp"
#include "models/text/table.hpp"
#include "models/text/unicode.hpp"

namespace models {
namespace {

// The first cell is left out, because pandas gives its index no name.
nn::Index filled(const Row& row) {
  return std::count_if(row.cells.begin() + 1, row.cells.end(), is_filled);
}

// The rows that may be the header: those up to the first that is as full as any. Later ones are
// data.
std::vector<Row> top_rows(const TableReader& table) {
  constexpr std::size_t most_in_lone_column = 4;
  nn::Index most = 0;
  for (const Row& row : table.preview())
    most = std::max(most, row.cells.size() == table.width() ? filled(row) : 0);
  std::vector<Row> rows;
  for (const Row& row : table.preview()) {
    if (std::ranges::none_of(row.cells, is_filled)) continue;
    rows.push_back(row);
    if (most == 0 ? rows.size() == most_in_lone_column : filled(row) >= most) break;
  }
  return rows;
}

// In a lone column, only its brevity tells a header from a title or a sentence.
bool starts_with_header(const std::vector<Row>& rows) {
  const auto words = [&](std::size_t row) {
    return std::ranges::count(trim(rows[row].cells[0]), ' ') + 1;
  };
  return words(0) <= 3 && (rows.size() == 1 || words(1) > (words(0) == 1 ? 1 : 3));
}

struct Layout {
  nn::Index header_line;  // 0 if there is none.
  std::size_t column;
  std::size_t width;
};

Layout find_layout(const std::vector<Row>& rows, std::size_t width,
                   const std::optional<std::string>& column, const std::string& file) {
  const auto full = std::ranges::find_if(
      rows, [&](const Row& row) { return row.cells.size() == width && filled(row) > 0; });
  const Row& header = full == rows.end() ? rows.front() : *full;
  if (!column) {
    if (std::ranges::count_if(header.cells, is_filled) > 1) {
      throw nn::Error(
          "{} has several columns; set corpus.column to one of {}, or to a number if that is no "
          "header",
          file, quoted_names(header.cells));
    }
    if (width == 1 && !starts_with_header(rows)) {
      throw nn::Error(
          "cannot tell whether {} is the header of {}; set corpus.column to the header, "
          "or corpus.format to \"text\" if there is none",
          quoted_names(header.cells), file);
    }
    return {header.line,
            static_cast<std::size_t>(std::ranges::find_if(header.cells, is_filled) -
                                     header.cells.begin()),
            header.cells.size()};
  }
  // A number is a name only where all names are numbers, as pandas writes them.
  const auto is_number = [](const std::string& cell) {
    return cell.find_first_not_of("0123456789") == std::string::npos;
  };
  if (const auto at = find_number(*column, width);
      at && !std::ranges::all_of(header.cells, is_number))
    return {0, *at, width};
  // A title may be the column's name, so the fuller row goes first.
  for (const bool wants_full : {true, false}) {
    for (const Row& row : rows) {
      const auto at = find_name(row.cells, *column);
      if (!at || (filled(row) > 0) != wants_full || (!wants_full && full != rows.end())) continue;
      if (std::ranges::count(row.cells, row.cells[*at]) > 1)
        throw nn::Error("{} has several columns called \"{}\"; rename one", file, *column);
      return {row.line, *at, row.cells.size()};
    }
  }
  throw nn::Error(
      "{} has no column \"{}\"; set corpus.column to one of {}, or, if it is no "
      "table, corpus.format to \"text\" or \"jsonl\"",
      file, *column, quoted_names(header.cells));
}

}  // namespace

void read_column(TextReader& reader, const std::optional<std::string>& column, bool prefer_tabs,
                 const RecordSink& sink) {
  TableReader table([&](std::string& line) { return reader.read_line(line); }, reader.name(),
                    {.separators = prefer_tabs ? "\t,;" : ",;\t"});
  const std::vector<Row> top = top_rows(table);
  if (top.empty()) return;
  const Layout layout = find_layout(top, table.width(), column, reader.name());
  for (Row row; table.next(row);) {
    if (row.line <= layout.header_line) continue;
    if (row.cells.size() > layout.width &&
        std::any_of(row.cells.begin() + static_cast<nn::Index>(layout.width), row.cells.end(),
                    is_filled)) {
      throw nn::Error(
          "{} line {} has more cells than the header; put quotes around a text that "
          "holds the separator",
          reader.name(), row.line);
    }
    row.cells.resize(layout.width);
    sink(row.cells[layout.column]);
  }
}

std::vector<std::string> read_column(const nn::Path& path, const std::string& column) {
  ByteReader bytes(path);
  std::vector<std::string> cells;
  do {
    TextReader reader(bytes);
    read_column(reader, column, unpacked_name(bytes.name()).extension() == ".tsv",
                [&](std::string& cell) { cells.emplace_back(trim(cell)); });
  } while (bytes.next_file());
  return cells;
}

}  // namespace models
