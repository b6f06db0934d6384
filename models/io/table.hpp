// Tables as spreadsheets and scripts save them: for corpora, vectors and evaluation sets alike.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "nn/base/index.hpp"
#include "nn/io/files.hpp"

namespace models {

struct Row {
  std::vector<std::string> cells;
  nn::Index line = 0;  ///< The one on which it starts.
};

/// Sets its argument to the next line, without its end, and returns false when there is none.
using LineSource = std::function<bool(std::string&)>;

/// Splits lines into rows. The first rows decide the separator; after that, a row is read the same
/// way wherever it stands.
class TableReader {
 public:
  struct Options {
    std::string separators = ",;\t";  ///< The likeliest first. A space stands for any run of them.
    std::size_t least_cells = 2;      ///< Fewer do not speak for a separator.
    std::function<bool(std::string_view)> is_aside{};  ///< Such a line is one cell, and no vote.
    std::optional<std::string> delimiter{};  ///< Of any length, in place of the `separators`.
  };

  TableReader(LineSource lines, std::string name, Options options);

  /// The number of cells that most rows have; 1 if no separator gives that.
  std::size_t width() const { return width_; }
  char separator() const { return separator_; }

  /// The first rows, which `next` will give too.
  const std::deque<Row>& preview() const { return rows_; }

  /// Blank lines are no rows; but in a lone column, a line of spaces is a cell.
  bool next(Row& row);

 private:
  const std::string* line(std::size_t ahead);
  void choose_separator(const std::string& separators, std::size_t least_cells);
  bool read_row(Row& row);
  std::size_t split_quoted(Row& row);
  bool is_another_row(std::size_t ahead, std::size_t whole_lines);

  LineSource source_;
  std::string name_;
  std::function<bool(std::string_view)> is_aside_;
  std::string long_delimiter_;  // If there is one, a single byte takes its place in the lines.
  std::map<std::string, nn::Index> first_cells_;  // How many of the first lines start with each.
  std::deque<std::string> lines_;
  nn::Index line_ = 1;  // Of the first in `lines_`.
  std::deque<Row> rows_;
  char separator_;
  std::size_t width_ = 1;
  bool has_begun_ = false;  // With a row of that width.
};

/// The cells of one line. If its quotes are not those of a table, they are text.
std::vector<std::string> split_line(std::string_view line, char separator);

/// Where the cell with this name is, in any letter case.
std::optional<std::size_t> find_name(const std::vector<std::string>& header, std::string_view name);

/// Where a column that is given as a number is: "1" is at 0.
std::optional<std::size_t> find_number(std::string_view name, std::size_t width);

/// Column or field names for a message, cut short if they are long or many.
std::string quoted_names(const std::vector<std::string>& names);

/// The cell of this column in each row of a CSV or TSV file, which is read as a corpus would be.
std::vector<std::string> read_column(const nn::Path& path, const std::string& column);

}  // namespace models
