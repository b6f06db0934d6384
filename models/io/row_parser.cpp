#include "models/io/row_parser.hpp"

#include <utility>

namespace models {

RowParser::State RowParser::add_line(std::string_view line) {
  const bool has_return = line.ends_with('\r');
  if (has_return) line.remove_suffix(1);
  for (const char byte : line) {
    if (!add(byte) && is_strict_) return broken;
  }
  if (place_ == in_quotes) {
    cell_ += has_return ? "\r\n" : "\n";
    return open;
  }
  end_cell();
  return whole;
}

bool RowParser::add(char byte) {
  const bool is_quote = byte == '"';
  if (byte == separator_ && place_ != in_quotes) {
    end_cell();
    return true;
  }
  switch (place_) {
    case before_cell:
      if (byte == ' ') return true;
      place_ = is_quote ? in_quotes : in_plain_cell;
      if (!is_quote) cell_ += byte;
      return true;
    case in_plain_cell:
      cell_ += byte;
      return !is_quote;
    case in_quotes:
      if (is_quote) place_ = after_quote;
      cell_ += byte;
      return true;
    default:
      if (is_quote && cell_.back() == '"') {  // Two stand for one.
        place_ = in_quotes;
        return true;
      }
      if (!is_quote && byte != ' ') place_ = in_quotes;
      cell_ += byte;
      return byte == ' ';
  }
}

void RowParser::end_cell() {
  cell_.resize(cell_.find_last_not_of(' ') + 1);
  if (place_ == after_quote) cell_.pop_back();
  cells.push_back(std::exchange(cell_, {}));
  place_ = before_cell;
}

}  // namespace models
