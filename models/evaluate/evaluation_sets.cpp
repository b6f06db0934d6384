#include "models/evaluate/evaluation_sets.hpp"

#include <absl/strings/str_replace.h>

#include <cmath>
#include <set>
#include <sstream>
#include <tuple>

#include "models/formats/text_rows.hpp"
#include "models/io/bytes.hpp"
#include "models/io/table.hpp"
#include "models/io/unicode.hpp"

namespace models {
namespace {
using Cells = std::vector<std::string>;

constexpr nn::Index largest_set = 64 << 20;
constexpr std::size_t longest_line = 10'000;

std::optional<double> rating_of(std::string cell) {
  std::ranges::replace(cell, ',', '.');
  return parse_number(cell);
}

// "nan" and "infinity" are words.
bool is_number(const std::string& cell) { return std::isfinite(rating_of(cell).value_or(NAN)); }

// ":) :( up down" is a question.
bool opens_section(std::string_view line) {
  line = trim(line);
  return line.starts_with(": ") || (line.starts_with(':') && split_fields(line).size() != 4);
}

// Empty cells at the end, which spreadsheets add, do not count.
Cells tidied(Cells cells) {
  for (std::string& cell : cells) cell = std::string(trim(cell));
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

std::optional<std::size_t> word_column(const Cells& header, std::size_t number) {
  for (const char* prefix : {"word", "word ", "word_"}) {
    if (const auto at = find_name(header, prefix + std::to_string(number))) return at;
  }
  return number == 4 ? find_name(header, "target") : std::nullopt;
}

// A table of words, perhaps with a rating after them, and perhaps with other columns too.
class WordTable {
 public:
  WordTable(const nn::Path& path, std::size_t words, bool has_rating, const Columns& columns)
      : path_(path), words_(words), wanted_(words + (has_rating ? 1 : 0)) {
    read_rows();
    // Whatever stands above a header that names the words is a title.
    const auto top = rows.begin() + std::min<nn::Index>(std::ssize(rows), 10);
    const auto named = std::find_if(
        rows.begin(), top, [](const Row& row) { return word_column(row.cells, 1).has_value(); });
    if (named != top) rows.erase(rows.begin(), named);
    const auto first = std::ranges::find_if(rows, [&](const Row& row) { return !is_section(row); });
    if (first == rows.end()) return;
    for (const Row& row : rows)
      width_ = std::max(width_, row.cells.size() <= table_width_ ? row.cells.size() : 0);
    if (is_header(first->cells, has_rating, columns)) {
      header_ = first->cells;
      rows.erase(first);
    }
    columns.empty() ? guess_columns(has_rating) : find_columns(columns);
  }

  bool is_section(const Row& row) const {
    return words_ == 4 && row.cells.size() == 1 && opens_section(row.cells[0]);
  }

  Cells cells(const Row& row, std::string_view expected) const {
    Cells taken;
    for (const std::size_t column : chosen_) {
      if (column < row.cells.size() && !row.cells[column].empty())
        taken.push_back(row.cells[column]);
    }
    if (taken.size() == wanted_ && row.cells.size() <= std::max(width_, wanted_)) return taken;
    throw error(row,
                fmt::format("expected {}, not \"{:.80}\"", expected, nn::join(row.cells, " ")));
  }

  nn::Error error(const Row& row, std::string_view cause) const {
    return nn::Error("cannot read {}: line {}: {}", path_.string(), row.line, cause);
  }

  // Empty unless there were others.
  std::string last_column() const {
    if (width_ <= wanted_) return {};
    return chosen_.back() < header_.size() ? header_[chosen_.back()]
                                           : std::to_string(chosen_.back() + 1);
  }

  std::vector<Row> rows;
  std::optional<std::size_t> label_column;  // Words that were not taken, such as a section's name.

 private:
  void read_rows() {
    std::istringstream text(read_text(path_, largest_set));
    std::vector<std::string> lines;
    const auto next_line = [&](std::string& line) {
      if (!std::getline(text, line)) return false;
      if (line.size() > longest_line)
        throw error({{}, std::ssize(lines) + 1},
                    fmt::format("it is over {} bytes long", longest_line));
      if (const auto start = trim(line); start.starts_with('#') || start.starts_with("\"#"))
        line.clear();
      lines.push_back(line);
      return true;
    };
    TableReader table(
        next_line, path_.string(),
        {.separators = "\t;, ", .least_cells = wanted_, .is_aside = [&](std::string_view line) {
           return words_ == 4 && opens_section(line);
         }});
    is_spaced_ = table.separator() == ' ';
    table_width_ = std::max(table.width(), wanted_);
    for (Row row; table.next(row);) {
      row.cells = tidied(std::move(row.cells));
      if (row.cells.empty()) continue;
      if (!is_section(row) && row.cells.size() < wanted_) resplit(row, lines[row.line - 1]);
      if (!row.cells.empty()) rows.push_back(std::move(row));
    }
  }

  // A file that was typed, or copied from a page, may change its separator from line to line.
  void resplit(Row& row, const std::string& line) const {
    const std::string spaced = absl::StrReplaceAll(line, {{"\u00a0", " "}});
    for (const char separator : {'\t', ';', ',', ' '}) {
      Cells cells = tidied(split_line(
          separator == ' ' && split_fields(line).size() < wanted_ ? spaced : line, separator));
      if (cells.size() != wanted_ && !cells.empty()) continue;
      row.cells = std::move(cells);
      return;
    }
  }

  // A first pair that merely lacks its rating is no header.
  bool is_header(const Cells& cells, bool has_rating, const Columns& columns) const {
    const auto is_name = [&](const std::string& column) { return !find_number(column, width_); };
    if (std::ranges::any_of(columns, is_name)) return true;
    if (word_column(cells, 1)) return true;
    if (has_rating && std::any_of(cells.begin() + 1, cells.end(), is_number) && !cells[0].empty())
      return false;
    const auto names_column = [&](const std::string& cell) {
      const std::string name = normalize(cell, true);
      return has_rating ? name.ends_with('1') || name.starts_with("word")
                        : name.starts_with("word") && name.ends_with('1');
    };
    return std::ranges::any_of(cells, names_column) ||
           (width_ > wanted_ && (has_rating || cells[0].empty()));
  }

  void find_columns(const Columns& columns) {
    if (columns.size() != wanted_)
      throw nn::Error("{} needs {} columns, not {}", path_.string(), wanted_, columns.size());
    for (const std::string& column : columns) {
      const auto at =
          find_number(column, width_) ? find_number(column, width_) : find_name(header_, column);
      if (!at)
        throw nn::Error("{} has no column \"{}\", only {}", path_.string(), column,
                        quoted_names(header_));
      chosen_.push_back(*at);
    }
  }

  // An index is numbers, and a part of speech or a section has few different values.
  void guess_columns(bool has_rating) {
    chosen_ = nn::in_order<std::size_t>(wanted_);
    if (width_ <= wanted_) return;
    std::vector<std::size_t> texts;
    std::vector<std::set<std::string_view>> distinct(width_);
    std::optional<std::size_t> rating;
    for (std::size_t column = 0; column < width_ && !rating; ++column) {
      std::size_t numbers = 0;
      for (const Row& row : rows) {
        if (column >= row.cells.size() || is_section(row)) continue;
        numbers += is_number(row.cells[column]) ? 1 : 0;
        distinct[column].insert(row.cells[column]);
      }
      if (2 * numbers <= rows.size())
        texts.push_back(column);
      else if (has_rating && texts.size() >= words_)
        rating = column;
    }
    if (texts.size() < words_ || (has_rating && !rating)) return;
    const auto number_of = [&](std::size_t column) {
      std::size_t number = words_;
      while (number > 0 && word_column(header_, number) != column) --number;
      return number;
    };
    std::ranges::sort(texts, std::greater(), [&](std::size_t column) {
      // A section's name comes before its question, and a part of speech after its pair.
      return std::tuple(number_of(column) > 0, distinct[column].size(),
                        words_ == 4 ? column : width_ - column);
    });
    if (texts.size() > words_) label_column = texts.back();
    // With spaces between them, a further word is more likely half of a name.
    if (label_column && is_spaced_ && header_.empty() &&
        2 * distinct[*label_column].size() > rows.size()) {
      width_ = wanted_;
      return;
    }
    chosen_.assign(texts.begin(), texts.begin() + static_cast<nn::Index>(words_));
    std::ranges::sort(chosen_);
    if (std::ranges::all_of(chosen_, number_of)) std::ranges::sort(chosen_, {}, number_of);
    if (rating) chosen_.push_back(*rating);
  }

  nn::Path path_;
  std::size_t words_;
  std::size_t wanted_;
  std::size_t table_width_ = 0;
  std::size_t width_ = 0;
  bool is_spaced_ = false;
  Cells header_;
  std::vector<std::size_t> chosen_;
};

}  // namespace

Analogies read_analogies(const nn::Path& path, const Columns& columns) {
  const WordTable table(path, 4, false, columns);
  Analogies analogies;
  auto& sections = analogies.sections;
  bool any = false;
  for (const Row& row : table.rows) {
    if (table.is_section(row)) {
      const std::string_view line = row.cells[0];
      sections.push_back({std::string(trim(line.substr(1, line.find_last_not_of(" \t,;"))))});
      continue;
    }
    const Cells words = table.cells(row, "four words or \": section\"");
    const bool has_label = table.label_column && *table.label_column < row.cells.size();
    if (has_label && (sections.empty() || sections.back().name != row.cells[*table.label_column]))
      sections.push_back({row.cells[*table.label_column]});
    if (sections.empty()) sections.push_back({"questions"});
    sections.back().questions.push_back({words[0], words[1], words[2], words[3]});
    any = true;
  }
  if (!any) throw nn::Error("{} has no analogy questions", path.string());
  return analogies;
}

WordPairs read_word_pairs(const nn::Path& path, const Columns& columns,
                          std::string* rating_column) {
  const WordTable table(path, 2, true, columns);
  WordPairs pairs;
  for (const Row& row : table.rows) {
    const Cells cells = table.cells(row, "two words and a rating");
    const auto rating = rating_of(cells[2]);
    if (!rating || !std::isfinite(static_cast<float>(*rating))) {
      throw table.error(row,
                        fmt::format("the rating \"{:.40}\" is not a number{}", cells[2],
                                    pairs.empty() ? "; if this is a header, start it with #" : ""));
    }
    pairs.push_back({cells[0], cells[1], *rating});
  }
  if (pairs.empty()) throw nn::Error("{} has no word pairs", path.string());
  if (rating_column != nullptr) *rating_column = table.last_column();
  return pairs;
}

Dictionary read_dictionary(const nn::Path& path, const Columns& columns) {
  const WordTable table(path, 2, false, columns);
  Dictionary dictionary;
  for (const Row& row : table.rows) {
    const Cells words = table.cells(row, "two words");
    dictionary.push_back({words[0], words[1]});
  }
  if (dictionary.empty()) throw nn::Error("{} has no word pairs", path.string());
  return dictionary;
}

}  // namespace models
