// CSV and TSV as spreadsheets save them: any of three separators, and a title above the header.
#include "models/text/table.hpp"

#include <csv.h>

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "models/text/records.hpp"
#include "models/text/unicode.hpp"
#include "nn/base/error.hpp"

namespace models {
namespace {

using nn::Index;

// The header is sought, and the separator judged, in this much of the file.
constexpr std::size_t preview_bytes = 1 << 18;
constexpr std::size_t preview_rows = 200;

// These turn off the separator and the quote, since they are never part of UTF-8.
constexpr unsigned char no_separator = 0xff;
constexpr unsigned char no_quote = 0xfe;

struct Row {
  std::vector<std::string> cells;
  Index line = 0;       // The line on which it ends.
  std::size_t end = 0;  // The bytes up to there.
};

bool is_filled(const std::string& cell) { return !cell.empty(); }

// libcsv, giving every row but blank lines.
class RowParser {
 public:
  RowParser(unsigned char separator, bool strict, bool quotes = true, Index first_line = 1)
      : line_(first_line), row_start_(first_line) {
    csv_init(&parser_, strict ? CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL : 0);
    csv_set_delim(&parser_, separator);
    csv_set_quote(&parser_, quotes ? '"' : no_quote);
    csv_set_blk_size(&parser_, 1 << 16);
  }
  ~RowParser() { csv_free(&parser_); }
  RowParser(const RowParser&) = delete;
  RowParser& operator=(const RowParser&) = delete;

  // These two add to `rows`, and return false at a misplaced quote.
  bool parse(std::string_view text, std::size_t most_rows = -1) {
    while (!text.empty() && rows.size() < most_rows) {
      const std::size_t size = std::min(text.find('\n'), text.size() - 1) + 1;
      bytes_ += size;
      if (csv_parse(&parser_, text.data(), size, on_cell, on_row, this) != size) return false;
      line_ += text[size - 1] == '\n' ? 1 : 0;
      text.remove_prefix(size);
    }
    return true;
  }
  bool finish() { return csv_fini(&parser_, on_cell, on_row, this) == 0; }

  std::size_t unfinished_bytes() const { return bytes_ - row_start_bytes_; }

  // The line after the last whole row.
  Index row_start() const { return row_start_; }

  std::vector<Row> rows;

 private:
  static void on_cell(void* text, std::size_t size, void* self) {
    static_cast<RowParser*>(self)->cells_.emplace_back(
        trim({static_cast<const char*>(text), size}));
  }

  static void on_row(int /*unused*/, void* self) {
    auto& parser = *static_cast<RowParser*>(self);
    if (!parser.cells_.empty()) {
      parser.rows.push_back({std::move(parser.cells_), parser.line_, parser.bytes_});
    }
    parser.cells_.clear();
    parser.row_start_ = parser.line_ + 1;
    parser.row_start_bytes_ = parser.bytes_;
  }

  csv_parser parser_{};
  std::vector<std::string> cells_;
  Index line_;
  Index row_start_;
  std::size_t bytes_ = 0;
  std::size_t row_start_bytes_ = 0;
};

// The file's first rows under one separator.
struct Reading {
  Reading(std::string_view preview, char candidate) : separator(candidate) {
    RowParser parser(separator, false);
    parser.parse(preview, preview_rows);
    parser.finish();
    rows = std::move(parser.rows);
    std::erase_if(rows, [](const Row& row) { return std::ranges::none_of(row.cells, is_filled); });
    std::map<std::size_t, std::size_t> widths;
    for (const Row& row : rows) ++widths[row.cells.size()];
    for (const auto& [cells, count] : widths) {
      if (cells > 1 && 2 * count > rows.size()) std::tie(width, support) = std::pair(cells, count);
    }
  }

  // With no name to look for: the first full row that is more than a title in its first cell.
  const Row& likely_header() const {
    const auto header = std::ranges::find_if(rows, [&](const Row& row) {
      return row.cells.size() == width &&
             std::any_of(row.cells.begin() + 1, row.cells.end(), is_filled);
    });
    return header == rows.end() ? rows.front() : *header;
  }

  char separator;
  std::vector<Row> rows;
  std::size_t width = 1;
  std::size_t support = 0;  // The rows of that width, if they are most rows and have several cells.
};

struct Layout {
  char separator;
  Row header;
  std::size_t column;
};

std::optional<Layout> find_column(const std::vector<Reading>& readings, const std::string& column,
                                  const std::string& file) {
  const auto key = [](std::string_view name) {
    return normalize(whole_characters(trim(name), 1000), true);
  };
  const std::string wanted = key(column);
  std::optional<Layout> best;
  std::tuple<std::size_t, Index, std::size_t> best_rank;
  for (const Reading& reading : readings) {
    for (const Row& row : reading.rows) {
      auto cell = std::ranges::find(row.cells, trim(column));
      if (cell == row.cells.end()) cell = std::ranges::find(row.cells, wanted, key);
      if (cell == row.cells.end()) continue;
      // A title may be the column's name, so a row with several names goes first.
      const bool full = std::ranges::count_if(row.cells, is_filled) > 1;
      const std::tuple rank(full ? reading.support : 0, -row.line, row.cells.size());
      if (best && rank <= best_rank) continue;
      best_rank = rank;
      best = {reading.separator, row, static_cast<std::size_t>(cell - row.cells.begin())};
    }
  }
  if (best && std::ranges::count(best->header.cells, best->header.cells[best->column]) > 1) {
    throw nn::Error("{} has several columns called \"{}\"; rename one", file, column);
  }
  return best;
}

// In a lone column, only its brevity tells a header from a title or a sentence.
bool starts_with_header(const Reading& reading) {
  const auto words = [&](std::size_t row) {
    return std::ranges::count(nn::join(reading.rows[row].cells), ' ') + 1;
  };
  if (reading.rows.size() == 1) return words(0) <= 3;
  return words(0) <= 3 && words(1) > (words(0) == 1 ? 1 : 3);
}

Layout find_layout(const std::vector<Reading>& readings, const std::optional<std::string>& column,
                   const std::string& file) {
  if (const auto layout = column ? find_column(readings, *column, file) : std::nullopt) {
    return *layout;
  }
  const Reading& reading = *std::ranges::max_element(readings, {}, &Reading::support);
  const Row& header = reading.likely_header();
  if (column) {
    throw nn::Error(
        "{} has no column \"{}\"; set corpus.column to one of {}, or, if it is no "
        "table, corpus.format to \"text\" or \"jsonl\"",
        file, *column, quoted_names(header.cells));
  }
  if (std::ranges::count_if(header.cells, is_filled) > 1) {
    throw nn::Error("{} has several columns; set corpus.column to one of {}", file,
                    quoted_names(header.cells));
  }
  if (reading.support == 0 && !starts_with_header(reading)) {
    throw nn::Error(
        "cannot tell whether {} is the header of {}; set corpus.column to the header, "
        "or corpus.format to \"text\" if there is none",
        quoted_names(header.cells), file);
  }
  const auto cell = std::ranges::find_if(header.cells, is_filled);
  return {reading.separator, header, static_cast<std::size_t>(cell - header.cells.begin())};
}

}  // namespace

std::string quoted_names(const std::vector<std::string>& names) {
  constexpr std::size_t most = 40;
  std::vector<std::string> shown;
  for (const auto& name : names) {
    if (name.empty() || shown.size() > most) continue;
    std::string text(whole_characters(name, 60));
    std::ranges::replace_if(text, [](unsigned char byte) { return byte < ' '; }, ' ');
    shown.push_back(shown.size() < most ? '"' + text + '"' : "...");
  }
  return nn::join(shown);
}

void read_column(TextReader& reader, const std::optional<std::string>& column, bool prefer_tabs,
                 const RecordSink& sink) {
  std::string start;
  for (std::string_view block; start.size() < preview_bytes && !(block = reader.read()).empty();) {
    start += block;
  }
  std::vector<Reading> readings;
  for (const char separator : std::string_view(prefer_tabs ? "\t,;" : ",;\t")) {
    readings.emplace_back(whole_characters(start, preview_bytes), separator);
    if (readings.back().rows.empty()) return;
  }
  const Layout layout = find_layout(readings, column, reader.name());
  const std::size_t width = layout.header.cells.size();
  const std::string_view body = std::string_view(start).substr(layout.header.end);

  // A lone column has nothing to separate. Many TSV files know nothing of quoting.
  const unsigned char separator = width == 1 ? no_separator : layout.separator;
  const bool quotes = separator != '\t' || RowParser(separator, true).parse(body);
  RowParser parser(separator, true, quotes, layout.header.line + 1);
  const auto deliver = [&](bool well_formed) {
    for (Row& row : std::exchange(parser.rows, {})) {
      if (row.cells.size() > width &&
          std::any_of(row.cells.begin() + width, row.cells.end(), is_filled)) {
        throw nn::Error(
            "{} line {} has more cells than the header; put quotes around a text that "
            "holds the separator",
            reader.name(), row.line);
      }
      row.cells.resize(width);
      sink(row.cells[layout.column]);
    }
    if (parser.unfinished_bytes() > longest_record) {
      throw nn::Error("{} has a row of over {} MiB from line {}: is a quote left open?",
                      reader.name(), longest_record >> 20, parser.row_start());
    }
    if (well_formed) return;
    throw nn::Error(
        "{} has a stray or unclosed quote in the row from line {}; quote the whole "
        "cell, and double each quote inside it",
        reader.name(), parser.row_start());
  };
  deliver(parser.parse(body));
  for (std::string_view block; !(block = reader.read()).empty();) deliver(parser.parse(block));
  deliver(parser.finish());
}

std::vector<std::string> read_column(const nn::Path& path, const std::string& column) {
  ByteReader bytes(path);
  std::vector<std::string> cells;
  do {
    TextReader reader(bytes);
    read_column(reader, column, unpacked_name(bytes.name()).extension() == ".tsv",
                [&](std::string& cell) { cells.push_back(std::move(cell)); });
  } while (bytes.next_file());
  return cells;
}

}  // namespace models
