#include "models/text/items.hpp"

#include <algorithm>
#include <sstream>

#include "models/io/table.hpp"
#include "models/io/unicode.hpp"

namespace models {
namespace {

using Items = std::vector<std::string>;

// Takes a string in either kind of quotes, with Python's escapes of them.
std::optional<std::string> take_quoted(std::string_view& text) {
  std::string value;
  for (std::size_t at = 1; at < text.size(); ++at) {
    if (text[at] == text[0]) {
      text.remove_prefix(at + 1);
      return value;
    }
    const bool is_escape = text[at] == '\\' && text.substr(at + 1, 1).find_first_of("\\'\"") == 0;
    value += text[is_escape ? ++at : at];
  }
  return std::nullopt;
}

// A list that a program printed into a cell: ['a', 'b'] by pandas, ['a' 'b'] or [1 2] by NumPy,
// {a,b} by PostgreSQL. A name such as "[REC]" is none.
std::optional<Items> printed_list(std::string_view cell) {
  cell = trim(cell);
  const auto lies_in = [&](char first, char last) {
    return cell.starts_with(first) && cell.ends_with(last);
  };
  if (!lies_in('[', ']') && !lies_in('{', '}') && !(lies_in('(', ')') && cell[1] == '\''))
    return std::nullopt;
  std::string_view rest = cell.substr(1, cell.size() - 2);
  const bool are_numbers = rest.find_first_not_of("0123456789.-, \n") == std::string_view::npos;
  const bool is_plain_list =
      are_numbers || cell[0] == '{' || rest.find(',') != std::string_view::npos;
  Items items;
  while (rest.find_first_not_of(", \n") != std::string_view::npos) {
    rest.remove_prefix(rest.find_first_not_of(", \n"));
    const bool is_wrapped = rest.starts_with("np.");  // NumPy 2 prints np.int64(7).
    if (is_wrapped) rest.remove_prefix(rest.find('(') + 1);
    std::optional<std::string> item;
    if (rest.starts_with('\'') || rest.starts_with('"')) {
      item = take_quoted(rest);
    } else if (is_plain_list || is_wrapped) {
      item = rest.substr(0, rest.find_first_of(is_wrapped ? ")" : are_numbers ? ", \n" : ","));
      rest.remove_prefix(item->size());
      if (item->find_first_of("[]{}") != std::string::npos) return std::nullopt;
    }
    if (!item) return std::nullopt;
    if (is_wrapped && rest.starts_with(')')) rest.remove_prefix(1);
    items.push_back(std::move(*item));
  }
  return items;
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
  if (has_list(*header) || std::ranges::none_of(rows, has_list) ||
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

}  // namespace

Reading read_items(const CorpusOptions& options, const FolderFilter& filter, const RowSupply& rows,
                   const ItemSink& sink) {
  const TokenizerOptions& rules = options.tokenizer;
  Selection selection{options.column, options.group_columns()};
  if (options.order_by) selection.keys.push_back(*options.order_by);
  Items items;
  std::string source = "the table";
  const RecordSink on_record = [&](const Record& record) {
    items.clear();
    const bool may_be_printed = !record.list && (rules.separator || !options.group_by);
    if (const auto list = may_be_printed ? printed_list(record.text) : record.list) {
      for (const std::string& item : *list) add_item(item, rules, items);
    } else {
      split_items(record.text, rules, items);
    }
    sink(items, record, source);
  };
  if (rows) {
    rows(selection, on_record);
    return {};
  }
  return read_sources(options, filter, [&](TextReader& reader, CorpusFormat format) {
    source = reader.name();
    if (format == CorpusFormat::jsonl) return read_json_records(reader, selection, on_record);
    if (format == CorpusFormat::text && options.group_by)
      throw nn::Error(
          "corpus.group_by needs a table or JSON Lines, so corpus.format cannot be \"text\"");
    if (format != CorpusFormat::text && (options.column || options.group_by || !rules.separator))
      return read_table(reader, selection, format == CorpusFormat::tsv, on_record);
    if (options.format != CorpusFormat::text && rules.separator)
      refuse_table(reader, *rules.separator);
    Record record;
    if (reader.peek().starts_with("sep=")) reader.read_line(record.text);  // Excel's hint.
    while (reader.read_line(record.text)) on_record(record);
  });
}

}  // namespace models
