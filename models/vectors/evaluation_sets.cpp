#include "models/vectors/evaluation_sets.hpp"

#include <csv.h>

#include <algorithm>
#include <cmath>
#include <sstream>

#include "models/text/bytes.hpp"
#include "models/vectors/text_rows.hpp"
#include "nn/base/error.hpp"

namespace models {
namespace {
using Cells = std::vector<std::string>;
constexpr auto npos = std::string_view::npos;

constexpr nn::Index largest_set = 64 << 20;
constexpr std::size_t longest_line = 10'000;

// None if the quotes are wrong. Empty cells at the end, which spreadsheets add, do not count.
Cells split_record(std::string_view line, char separator) {
  Cells cells;
  const auto add = [](void* text, std::size_t size, void* to) {
    static_cast<Cells*>(to)->emplace_back(std::string_view(static_cast<char*>(text), size));
  };
  csv_parser parser{};
  csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI);
  csv_set_delim(&parser, separator);
  const bool valid =
      csv_parse(&parser, line.data(), line.size(), add, nullptr, &cells) == line.size() &&
      csv_fini(&parser, add, nullptr, &cells) == 0;
  csv_free(&parser);
  while (!cells.empty() && (!valid || cells.back().empty())) cells.pop_back();
  return cells;
}

// The first separator that gives the wanted number of cells is the line's.
Cells split(std::string_view line, std::size_t count, std::string_view wanted) {
  for (const char separator : {'\t', ';', ','}) {
    if (line.find(separator) == npos) continue;
    auto cells = split_record(line, separator);
    if (cells.size() == count && std::ranges::count(cells, "") == 0) return cells;
  }
  auto fields = split_fields(line);
  std::string spaced(line);  // Text copied from a page may have no-break spaces between its words.
  for (std::size_t at = 0; (at = spaced.find("\u00a0", at)) != npos;) spaced.replace(at, 2, "  ");
  if (fields.size() < count) fields = split_fields(spaced);
  if (fields.size() != count) throw nn::Error("expected {}, not \"{:.80}\"", wanted, line);
  return {fields.begin(), fields.end()};
}

// Gives `read` each line that is neither blank nor a comment, and adds the place to its errors.
template <class Read>
void read_lines(const nn::Path& path, const Read& read) {
  std::istringstream text(read_text(path, largest_set));
  nn::Index number = 1;
  for (std::string whole; std::getline(text, whole); ++number) {
    if (whole.find_first_not_of(" \t,;\"") == npos) continue;
    const auto line = std::string_view(whole).substr(whole.find_first_not_of(" \t"));
    if (line.starts_with('#') || line.starts_with("\"#")) continue;
    try {
      if (line.size() > longest_line) throw nn::Error("it is over {} bytes long", longest_line);
      read(line);
    } catch (const nn::Error& cause) {
      throw nn::Error("cannot read {}: line {}: {}", path.string(), number, cause.what());
    }
  }
}

}  // namespace

Analogies read_analogies(const nn::Path& path) {
  Analogies analogies;
  auto& sections = analogies.sections;
  bool any = false;
  read_lines(path, [&](std::string_view line) {
    // ":) :( up down" is a question.
    if (line.starts_with(": ") || (line.starts_with(':') && split_fields(line).size() != 4)) {
      line = line.substr(0, line.find_last_not_of(" \t,;") + 1);
      line.remove_prefix(std::min(line.find_first_not_of(" \t", 1), line.size()));
      sections.push_back({std::string(line)});
      return;
    }
    const auto words = split(line, 4, "four words or \": section\"");
    if (sections.empty()) sections.push_back({"questions"});
    sections.back().questions.push_back({words[0], words[1], words[2], words[3]});
    any = true;
  });
  if (!any) throw nn::Error("{} has no analogy questions", path.string());
  return analogies;
}

WordPairs read_word_pairs(const nn::Path& path) {
  WordPairs pairs;
  read_lines(path, [&](std::string_view line) {
    const auto cells = split(line, 3, "two words and a rating");
    auto digits = cells[2];
    std::ranges::replace(digits, ',', '.');
    const auto rating = parse_number(digits);
    // A first pair that merely lacks its rating is no header.
    const bool names_column =
        cells[0].ends_with('1') || cells[0].starts_with("word") || cells[0].starts_with("Word");
    if (pairs.empty() && !rating && names_column) return;
    if (!rating || !std::isfinite(static_cast<float>(*rating))) {
      throw nn::Error("the rating \"{:.40}\" is not a number{}", cells[2],
                      pairs.empty() ? "; if this is a header, start it with #" : "");
    }
    pairs.push_back({cells[0], cells[1], *rating});
  });
  if (pairs.empty()) throw nn::Error("{} has no word pairs", path.string());
  return pairs;
}

Dictionary read_dictionary(const nn::Path& path) {
  Dictionary dictionary;
  read_lines(path, [&](std::string_view line) {
    const auto words = split(line, 2, "two words");
    dictionary.push_back({words[0], words[1]});
  });
  if (dictionary.empty()) throw nn::Error("{} has no word pairs", path.string());
  return dictionary;
}

}  // namespace models
