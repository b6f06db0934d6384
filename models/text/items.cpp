#include "models/text/items.hpp"

#include <algorithm>
#include <sstream>

#include "models/io/table.hpp"
#include "models/io/unicode.hpp"
#include "models/text/printed_list.hpp"
#include "models/text/selection.hpp"

namespace models {
namespace {

using Items = std::vector<std::string>;

// As a spreadsheet saves a lone column: no separator stands outside a line's quotes.
bool has_quoted_lines(TextReader& reader, const std::string& separator) {
  std::istringstream start{std::string(reader.peek())};
  bool has_list = false;
  for (std::string line; std::getline(start, line) && !(start.eof() && has_list);) {
    if (line.find(separator) == std::string::npos) continue;
    if (!line.starts_with('"') || split_line(line, separator[0]).size() > 1) return false;
    has_list = true;
  }
  return has_list;
}

// Splitting whole lines would be wrong if the lists are in one column of a table.
void refuse_table(TextReader& reader, const std::string& separator) {
  std::istringstream start{std::string(reader.peek())};
  const TableReader table(
      [&](std::string& line) { return static_cast<bool>(std::getline(start, line)); },
      reader.name(), {});
  const auto is_list = [&](const std::string& cell) {
    return cell.find(separator) != std::string::npos || printed_list(cell).has_value();
  };
  const auto has_list = [&](const Row& row) { return std::ranges::any_of(row.cells, is_list); };
  const auto& rows = table.preview();
  const auto is_wide = [&](const Row& row) { return row.cells.size() == table.width(); };
  const auto header = std::ranges::find_if(rows, is_wide);
  // One column has cells of its own only if they are quoted.
  if (header == rows.end() ||
      (table.width() == 1 && start.view().find("\n\"") == std::string::npos))
    return;
  const bool starts_with_item =
      table.width() == 1 && has_quoted_lines(reader, separator) &&
      std::ranges::any_of(rows, [&](const Row& row) {
        return &row != &*header &&
               std::ranges::count(split_line(row.cells[0], separator[0]), header->cells[0]) > 0;
      });
  if (starts_with_item || has_list(*header) || std::ranges::none_of(rows, has_list) ||
      10 * std::ranges::count_if(rows, is_wide) < 9 * std::ssize(rows))
    return;
  if (std::string(1, table.separator()) == separator &&
      4 * std::ranges::count_if(rows, has_list) < std::ssize(rows))
    return;
  throw nn::Error(
      "{} is a table with lists in its cells; set corpus.column to one of {}, or, if each line is "
      "one list, corpus.format to \"text\"",
      reader.name(), quoted_names(header->cells));
}

void take_items(const Record& record, const CorpusOptions& options, Items& items) {
  const TokenizerOptions& rules = options.tokenizer;
  const bool is_likely_one_item = options.group_by && !rules.separator;
  if (const auto list = record.list ? record.list : printed_list(record.text, is_likely_one_item)) {
    for (const std::string& item : *list) add_item(item, rules, items);
  } else {
    split_items(record.text, rules, items);
    if (items.size() > 1) std::ranges::for_each(items, refuse_ellipsis);
  }
}

}  // namespace

Reading read_items(const CorpusOptions& options, const FolderFilter& filter, const RowSupply& rows,
                   const ItemSink& sink) {
  const TokenizerOptions& rules = options.tokenizer;
  std::vector<std::string> keys = options.group_columns();
  if (options.order_by) keys.push_back(*options.order_by);
  Items items;
  std::string source = "the table";
  const Selected selected(options, keys, [&](const Record& record) {
    items.clear();
    try {
      take_items(record, options, items);
    } catch (nn::Error& error) {
      error.add_context(fmt::format("{} line {}", source, record.line));
      throw;
    }
    sink(items, record, source);
  });
  if (rows) {
    rows(selected.selection, selected.sink);
    return {};
  }
  const bool names_columns =
      options.column || options.group_by || options.where || options.delimiter;
  return read_sources(options, filter, [&](TextReader& reader, CorpusFormat format) {
    source = reader.name();
    if (format == CorpusFormat::text && options.group_by)
      throw nn::Error(
          "corpus.group_by needs a table or JSON Lines, so corpus.format cannot be \"text\"");
    if (format == CorpusFormat::jsonl ||
        (format != CorpusFormat::text && (names_columns || !rules.separator)))
      return selected.read(reader, format);
    const bool may_be_table = options.format != CorpusFormat::text && rules.separator;
    if (may_be_table) refuse_table(reader, *rules.separator);
    const bool is_quoted = may_be_table && has_quoted_lines(reader, *rules.separator);
    Record record;
    if (reader.peek().starts_with("sep=")) reader.read_line(record.text);  // Excel's hint.
    while (reader.read_line(record.text)) {
      if (is_quoted && record.text.starts_with('"')) {
        if (auto cells = split_line(record.text, ','); cells.size() == 1) record.text = cells[0];
      }
      ++record.line;
      selected.sink(record);
    }
  });
}

}  // namespace models
