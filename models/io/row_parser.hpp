// One row of a table with quotes, as RFC 4180 has them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace models {

/// Takes a line at a time, since a quoted cell may hold line breaks. Spaces around a cell are not
/// part of it. A quote in the wrong place breaks a strict parser, and is text to a lenient one.
class RowParser {
 public:
  enum State { whole, open, broken };

  RowParser(char separator, bool is_strict) : separator_(separator), is_strict_(is_strict) {}

  State add_line(std::string_view line);

  std::vector<std::string> cells;

 private:
  enum Place { before_cell, in_plain_cell, in_quotes, after_quote };

  /// Returns false if the byte is a quote, or follows one, where that must not be.
  bool add(char byte);
  void end_cell();

  char separator_;
  bool is_strict_;
  Place place_ = before_cell;
  std::string cell_;  // After a quote that may be the closing one, it has that too.
};

}  // namespace models
