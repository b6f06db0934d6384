#include "models/io/table.hpp"

#include <absl/strings/str_replace.h>

#include <charconv>
#include <map>

#include "models/io/bytes.hpp"
#include "models/io/row_parser.hpp"
#include "models/io/unicode.hpp"

namespace models {
namespace {

using Cells = std::vector<std::string>;

constexpr std::size_t preview_lines = 200;
constexpr std::size_t preview_bytes = 1 << 18;
constexpr char no_separator = '\xff';  // These two are never part of UTF-8.
constexpr char stand_in = '\xfe';

Cells split_plainly(std::string_view line, char separator) {
  Cells cells;
  for (std::size_t end = 0; end != std::string_view::npos; line.remove_prefix(end + 1)) {
    end = separator == ' ' ? line.find_first_of(" \t") : line.find(separator);
    if (separator != ' ' || (end != 0 && !line.empty())) cells.emplace_back(line.substr(0, end));
  }
  return cells;
}

bool is_blank_line(std::string_view line) {
  return line.find_first_not_of(" \r") == std::string_view::npos;
}

}  // namespace

Cells split_line(std::string_view line, char separator) {
  if (separator != ' ' && line.find('"') != std::string_view::npos) {
    RowParser parser(separator, true);
    if (parser.add_line(line) == RowParser::whole) return std::move(parser.cells);
  }
  if (line.ends_with('\r')) line.remove_suffix(1);
  return split_plainly(line, separator);
}

TableReader::TableReader(LineSource lines, std::string name, Options options)
    : source_(std::move(lines)),
      name_(std::move(name)),
      is_aside_(std::move(options.is_aside)),
      separator_(options.separators[0]) {
  if (options.delimiter) {
    if (options.delimiter->size() > 1) long_delimiter_ = *options.delimiter;
    separator_ = long_delimiter_.empty() ? options.delimiter->at(0) : stand_in;
    options.separators = {separator_};
  }
  for (std::size_t bytes = 0;
       bytes < preview_bytes && lines_.size() < preview_lines && line(lines_.size());)
    bytes += lines_.back().size();
  choose_separator(options.separators, options.least_cells);
  for (const std::string& text : lines_) ++first_cells_[text.substr(0, text.find(separator_))];
  const nn::Index end = line_ + std::ssize(lines_);
  for (Row row; line_ < end && read_row(row);) rows_.push_back(std::move(row));
}

const std::string* TableReader::line(std::size_t ahead) {
  for (std::string text; lines_.size() <= ahead; lines_.push_back(std::move(text))) {
    if (!source_(text)) return nullptr;
    if (!long_delimiter_.empty()) absl::StrReplaceAll({{long_delimiter_, {&stand_in, 1}}}, &text);
  }
  return &lines_[ahead];
}

// The one under which most rows have one width.
void TableReader::choose_separator(const std::string& separators, std::size_t least_cells) {
  std::size_t best = 0;
  for (const char separator : separators) {
    std::map<std::size_t, std::size_t> widths;
    std::size_t rows = 0;
    for (auto at = lines_.begin(); at != lines_.end(); ++at) {
      if (is_blank_line(*at) || (is_aside_ && is_aside_(*at))) continue;
      RowParser parser(separator, false);
      auto last = at;
      while (last != lines_.end() && parser.add_line(*last) == RowParser::open) ++last;
      const bool is_one_line = last == at || last == lines_.end() || separator == ' ';
      const Cells cells = is_one_line ? split_line(*at, separator) : parser.cells;
      if (!is_one_line) at = last;
      if (std::ranges::none_of(cells, is_filled)) continue;
      ++rows;
      ++widths[cells.size()];
    }
    for (const auto& [cells, count] : widths) {
      if (cells < least_cells || 2 * count <= rows || count <= best) continue;
      best = count;
      separator_ = separator;
      width_ = cells;
    }
  }
}

bool TableReader::next(Row& row) {
  if (rows_.empty()) return read_row(row);
  row = std::move(rows_.front());
  rows_.pop_front();
  return true;
}

bool TableReader::read_row(Row& row) {
  const auto is_no_row = [&](const std::string& text) {
    const bool is_cell = width_ == 1 && separator_ != ' ' && has_begun_ && text.starts_with(' ');
    return is_blank_line(text) && !is_cell;
  };
  for (; line(0) != nullptr && is_no_row(*line(0)); ++line_) lines_.pop_front();
  if (line(0) == nullptr) return false;
  row.line = line_;
  std::size_t used = 1;
  if (is_aside_ && is_aside_(lines_[0])) {
    row.cells = {lines_[0]};
  } else if (separator_ == ' ' || lines_[0].find('"') == std::string::npos) {
    row.cells = split_line(lines_[0], width_ == 1 ? no_separator : separator_);
  } else {
    used = split_quoted(row);
  }
  lines_.erase(lines_.begin(), lines_.begin() + static_cast<nn::Index>(used));
  line_ += static_cast<nn::Index>(used);
  for (std::string& cell : long_delimiter_.empty() ? std::span<std::string>() : row.cells)
    absl::StrReplaceAll({{{&stand_in, 1}, long_delimiter_}}, &cell);
  has_begun_ = has_begun_ || row.cells.size() == width_;
  return true;
}

// Of a line inside quotes that has a row's number of cells, as have so many before it: whether it
// starts as rows do, with an id or a label.
bool TableReader::is_another_row(std::size_t ahead, std::size_t whole_lines) {
  const auto first_cell = [&](std::size_t at) {
    return lines_[at].substr(0, lines_[at].find(separator_));
  };
  const auto is_id = [](const std::string& cell) {
    return cell.find_first_of("0123456789") != std::string::npos &&
           cell.find(' ') == std::string::npos;
  };
  if (is_id(first_cell(0))) return is_id(first_cell(ahead));
  const auto seen = first_cells_.find(first_cell(ahead));
  return whole_lines > 0 || (seen != first_cells_.end() && seen->second > 1);
}

// Returns how many lines the row has. Many files with tabs or "::" know nothing of quoting, so
// there a quote is text if it breaks the rules, or if it would swallow another row.
std::size_t TableReader::split_quoted(Row& row) {
  const char separator = width_ == 1 ? no_separator : separator_;
  const auto is_whole_row = [&](const std::string* text) {
    return text == nullptr || split_plainly(*text, separator).size() == width_;
  };
  const bool is_lenient = separator_ == '\t' || separator_ == '|' || separator_ == stand_in;
  RowParser parser(separator, true);
  std::size_t used = 0;
  std::size_t whole_lines = 0;
  RowParser::State state = RowParser::open;
  for (std::size_t bytes = 0; state == RowParser::open && line(used) != nullptr; ++used) {
    bytes += lines_[used].size();
    if (bytes > longest_record) {
      throw nn::Error("{} has a row of over {} MiB from line {}: is a quote left open?", name_,
                      longest_record >> 20, line_);
    }
    const bool swallows = used > 0 && !is_blank_line(lines_[used]) && is_lenient && width_ > 1 &&
                          is_whole_row(line(0)) && is_whole_row(line(used)) &&
                          is_another_row(used, whole_lines++);
    state = swallows ? RowParser::broken : parser.add_line(lines_[used]);
  }
  const bool may_be_text = is_lenient && is_whole_row(line(0));
  if (state == RowParser::whole && (parser.cells.size() == width_ || !may_be_text)) {
    row.cells = std::move(parser.cells);
    return used;
  }
  const bool may_be_title = !has_begun_ && (width_ == 1 || !is_whole_row(line(0)));
  if (!is_lenient && !may_be_title) {
    throw nn::Error(
        "{} has a stray or unclosed quote in the row from line {}; quote the whole "
        "cell, and double each quote inside it, or, if it is no table, set corpus.format to "
        "\"text\"",
        name_, line_);
  }
  row.cells = split_plainly(lines_[0], separator);
  return 1;
}

std::optional<std::size_t> find_name(const Cells& header, std::string_view name) {
  const auto key = [](std::string_view cell) {
    return normalize(whole_characters(trim(cell), 1000), true);
  };
  auto cell = std::ranges::find(header, trim(name), trim);
  if (cell == header.end()) cell = std::ranges::find(header, key(name), key);
  return cell == header.end() ? std::nullopt : std::optional<std::size_t>(cell - header.begin());
}

std::optional<std::size_t> find_number(std::string_view name, std::size_t width) {
  std::size_t number = 0;
  const char* end = std::from_chars(name.begin(), name.end(), number).ptr;
  return end == name.end() && number >= 1 && number <= width ? std::optional(number - 1)
                                                             : std::nullopt;
}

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

}  // namespace models
