#include "models/formats/word_list.hpp"

#include <unicode/unistr.h>

#include <algorithm>
#include <cstring>
#include <nlohmann/json.hpp>
#include <regex>

#include "models/io/bytes.hpp"
#include "models/io/numbers.hpp"
#include "models/io/table.hpp"

namespace models {
namespace {

using Words = std::vector<std::string>;

Words from_json(const nn::Path& path) {
  const auto json = nlohmann::json::parse(nn::join(read_lines(path), "\n"), nullptr, false);
  Words words(json.is_structured() ? json.size() : 0);
  if (words.empty()) return {};
  for (const auto& item : json.items()) {
    const bool is_word = item.value().is_string();
    if (!is_word && !item.value().is_number()) return {};
    const bool is_by_row = is_word || json.is_array();
    const double row = parse_number(is_by_row ? item.key() : item.value().dump()).value_or(-1);
    if (!(row >= 0 && row <= static_cast<double>(words.size()))) return {};
    // Keras numbers its words from 1, and keeps row 0 for padding.
    if (row == static_cast<double>(words.size())) words.emplace_back();
    words[static_cast<std::size_t>(row)] = is_word     ? item.value().get<std::string>()
                                           : is_by_row ? item.value().dump()
                                                       : item.key();
  }
  if (json.is_object() && words.size() > json.size() && words[0].empty()) words[0] = "<pad>";
  return words;
}

Words from_npy(const nn::Path& path) {
  ByteReader bytes(path);
  Input input([&] { return bytes.read(); }, bytes.name());
  const std::string header = read_npy_header(input);
  if (header.find("'|O'") != std::string::npos)
    throw input.error("its words are a pickle: save them with .astype(str), or one on each line");
  std::smatch type;
  if (!std::regex_search(header, type, std::regex(R"('descr': *'(<U|\|S)([1-9]\d{0,4})')")))
    return {};
  const std::size_t size = std::stoul(type[2]) * (type[1] == "<U" ? 4 : 1);
  Words words;
  std::vector<UChar32> characters(size / 4);
  for (std::string_view cell; (cell = input.peek(size).substr(0, size)).size() == size;
       input.skip(size)) {
    std::string& word = words.emplace_back();
    if (type[1] == "<U") {
      std::memcpy(characters.data(), cell.data(), size);
      icu::UnicodeString::fromUTF32(characters.data(), static_cast<int>(size / 4))
          .toUTF8String(word);
    } else {
      word = cell;
    }
    word.resize(word.find_last_not_of('\0') + 1);
  }
  return words;
}

// Each line's word at the row that it names, if one of the two columns counts the rows.
std::optional<Words> by_index(const std::vector<Words>& lines) {
  for (const std::size_t column : {0, 1}) {
    Words words(lines.size());
    std::vector<bool> is_named(lines.size());
    for (const Words& cells : lines) {
      const double row = cells.size() < 2 ? -1 : parse_number(cells[column]).value_or(-1);
      if (!(row >= 0 && row < static_cast<double>(lines.size()))) break;
      words[static_cast<std::size_t>(row)] = cells[1 - column];
      is_named[static_cast<std::size_t>(row)] = true;
    }
    if (std::ranges::count(is_named, false) == 0) return words;
  }
  return std::nullopt;
}

Words from_lines(const nn::Path& path, Index rows) {
  Words words = read_lines(path);
  while (std::ssize(words) > rows && words.back().empty()) words.pop_back();
  const nn::Path kind = unpacked_name(path).extension();
  if ((kind == ".csv" || kind == ".tsv") && std::ssize(words) == rows + 1)
    words.erase(words.begin());
  // Our own lists have nothing but words, which may end in a number.
  const bool has_numbers =
      kind != ".vocab" && std::ranges::all_of(words, [](const std::string& line) {
        return line.find(' ') != std::string::npos &&
               parse_number(line.substr(line.rfind(' ') + 1));
      });
  std::vector<Words> lines;
  for (const std::string& line : words) {
    const std::size_t end = has_numbers ? line.rfind(' ') : line.find('\t');
    lines.push_back(kind == ".csv" ? split_line(line, ',') : Words{line.substr(0, end)});
    if (kind != ".csv" && end != std::string::npos) lines.back().push_back(line.substr(end + 1));
  }
  if (auto ordered = by_index(lines)) return std::move(*ordered);
  std::ranges::transform(lines, words.begin(), [](const Words& cells) { return cells[0]; });
  return words;
}

}  // namespace

std::vector<nn::Path> word_lists_beside(const nn::Path& matrix) {
  const std::string stem = unpacked_name(matrix).stem().string();
  // Of glove_vectors.npy, the words may be in glove_vocab.txt.
  const std::string prefix = stem.substr(0, stem.find_last_of("._-") + 1);
  std::vector<nn::Path> found;
  const auto add = [&](const std::string& name) {
    for (const char* ending : {"", ".txt", ".json", ".tsv", ".csv", ".npy"}) {
      const nn::Path list = matrix.parent_path() / (name + ending);
      if (is_regular_file(list) && list != matrix) found.push_back(list);
    }
  };
  for (const std::string& start :
       {stem + ".", stem + "_", stem + "-", stem + ".npy.", stem, prefix, std::string()}) {
    if (start == stem) add(stem);
    for (const char* name :
         {"vocab", "words", "vocabulary", "tokens", "keys", "word_index", "word2idx", "word2id"})
      add(start + name);
  }
  return found;
}

std::vector<std::string> read_word_list(const nn::Path& path, Index rows) {
  if (path.extension() == ".json") return from_json(path);
  return path.extension() == ".npy" ? from_npy(path) : from_lines(path, rows);
}

std::vector<std::string> read_lines(const nn::Path& path) {
  ByteReader bytes(path);
  Input input([&] { return bytes.read(); }, bytes.name());
  if (input.peek(3).starts_with("\uFEFF")) input.skip(3);
  std::vector<std::string> lines;
  while (!input.peek(1).empty()) {
    std::string& line = lines.emplace_back(input.peek_until('\n', longest_vector_word + 1));
    if (std::ssize(line) > longest_vector_word + 1)
      throw input.error("line {} is too long for a word", lines.size());
    input.skip(line.size() + 1);
    if (line.ends_with('\r')) line.pop_back();
  }
  return lines;
}

std::string read_npy_header(Input& input) {
  // After the signature come the version, the header's size, and a Python dictionary.
  const std::string_view start = input.peek(12);
  if (start.size() < 12) throw input.error<nn::CutShort>("it is cut short");
  const std::size_t size_bytes = start[6] == 1 ? 2 : 4;
  std::uint32_t size = 0;
  std::memcpy(&size, &start[8], size_bytes);
  input.skip(8 + size_bytes);
  size = std::min(size, 4096U);
  std::string header(input.peek(size).substr(0, size));
  input.skip(size);
  return header;
}

}  // namespace models
