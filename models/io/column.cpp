// The column with the text, in a table that may have a title above its header.
#include <algorithm>

#include "models/io/records.hpp"
#include "models/io/table.hpp"
#include "models/io/unicode.hpp"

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

// As pandas names columns that have no names. Any other row of numbers is data.
bool counts_columns(std::vector<std::string> cells) {
  std::erase(cells, "");
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (cells[i] != std::to_string(i)) return false;
  }
  return true;
}

struct Layout {
  nn::Index header_line;  // 0 if there is none.
  std::size_t column;
  std::size_t width;
};

Layout find_layout(const std::vector<Row>& rows, std::size_t width,
                   const std::optional<std::string>& column, const std::string& file,
                   std::string_view key = "column") {
  const auto full = std::ranges::find_if(
      rows, [&](const Row& row) { return row.cells.size() == width && filled(row) > 0; });
  const Row& header = full == rows.end() ? rows.front() : *full;
  if (!column) {
    if (std::ranges::count_if(header.cells, is_filled) > 1) {
      throw nn::Error(
          "{} has several columns; set corpus.column to one of {}, or to a number if that is no "
          "header. For a classifier, set corpus.label. For a log of events, also set "
          "corpus.group_by; for a basket on each line, only "
          "corpus.separator",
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
  if (const auto at = find_number(*column, width); at && !counts_columns(header.cells))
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
      "{} has no column \"{}\"; set corpus.{} to one of {}, or, if it is no "
      "table, corpus.format to \"text\" or \"jsonl\"{}",
      file, *column, key, quoted_names(header.cells),
      width == 1 ? "; or corpus.delimiter to what stands between its cells" : "");
}

// The one named column that is no key.
Layout remaining_column(const std::vector<Row>& rows, const std::vector<Layout>& keys,
                        const std::string& file) {
  Layout layout = keys[0];
  const auto header = std::ranges::find(rows, layout.header_line, &Row::line);
  std::vector<std::string> names;
  for (std::size_t column = 0; column < layout.width; ++column) {
    const std::string name =
        header == rows.end() ? std::to_string(column + 1) : header->cells[column];
    if (!is_filled(name) || std::ranges::count(keys, column, &Layout::column) > 0) continue;
    names.push_back(name);
    layout.column = column;
  }
  if (names.size() == 1 || layout.width == 1) return layout;
  throw nn::Error("set corpus.column to the column of {} that holds the text or the item{}{}", file,
                  names.empty() ? "" : ": one of ", quoted_names(names));
}

}  // namespace

void read_table(TextReader& reader, const Selection& selection, bool prefer_tabs,
                const RecordSink& sink) {
  // A lone column may hold lists with "|" in them, but a table with keys has several.
  const std::string separators =
      std::string(prefer_tabs ? "\t,;" : ",;\t") + (selection.keys.empty() ? "" : "|");
  TableReader table([&](std::string& line) { return reader.read_line(line); }, reader.name(),
                    {.separators = separators, .delimiter = selection.delimiter});
  const std::vector<Row> top = top_rows(table);
  if (top.empty()) return;
  const auto grouping =
      static_cast<std::size_t>(std::ssize(selection.keys) - selection.tested_keys);
  if (table.width() == 1 && grouping > 0 && !selection.is_labelled)
    throw nn::Error(
        "{} has only one column, {}: set corpus.delimiter to what stands between its cells",
        reader.name(), quoted_names(top[0].cells));
  std::vector<Layout> keys;
  for (const std::string& key : selection.keys)
    keys.push_back(find_layout(top, table.width(), key, reader.name(),
                               keys.size() < grouping ? selection.key_settings() : "where"));
  std::optional<std::string> column = selection.column;
  if (!column && selection.is_labelled && find_name(top.back().cells, "text")) column = "text";
  Layout layout = column || keys.empty() ? find_layout(top, table.width(), column, reader.name())
                                         : remaining_column(top, keys, reader.name());
  for (const Layout& key : keys) {
    if (key.column == layout.column && &key < keys.data() + grouping)
      throw nn::Error("corpus.column cannot also be that of corpus.{}", selection.key_settings());
    layout.header_line = std::max(layout.header_line, key.header_line);
    layout.width = std::max(layout.width, key.width);
  }
  // The numbers of a model's columns may be applied to a table that does have a header.
  if (selection.is_labelled && find_name(top[0].cells, "text") == layout.column)
    layout.header_line = std::max(layout.header_line, top[0].line);

  Record record;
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
    record.keys.resize(keys.size());
    for (std::size_t i = 0; i < keys.size(); ++i) record.keys[i] = row.cells[keys[i].column];
    record.text = std::move(row.cells[layout.column]);
    record.line = row.line;
    sink(record);
  }
}

std::vector<std::string> read_column(const nn::Path& path, const std::string& column) {
  ByteReader bytes(path);
  std::vector<std::string> cells;
  do {
    TextReader reader(bytes);
    read_table(reader, {column}, unpacked_name(bytes.name()).extension() == ".tsv",
               [&](const Record& record) { cells.emplace_back(trim(record.text)); });
  } while (bytes.next_file());
  return cells;
}

}  // namespace models
