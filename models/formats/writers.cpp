#include "models/formats/writers.hpp"

#include <charconv>
#include <set>

#include "models/formats/load.hpp"
#include "models/io/unicode.hpp"
#include "nn/base/error.hpp"
#include "nn/cpu/parallel.hpp"

namespace models {
namespace {

constexpr std::string_view white_space = " \t\n\v\f\r";

// Formats blocks of rows on all threads, and writes them in order.
template <class AppendRow>
void write_rows(const WordVectors& vectors, nn::OutputFile& file, const AppendRow& append_row) {
  const Index block_rows = nn::divide_up(1 << 15, vectors.dimensions());
  std::vector<std::string> blocks(4 * nn::threads());
  for (Index first = 0; first < vectors.size(); first += block_rows * std::ssize(blocks)) {
    const Index count =
        std::min(std::ssize(blocks), nn::divide_up(vectors.size() - first, block_rows));
    nn::parallel_for(count, [&](Index block) {
      std::string bytes = std::move(blocks[block]);  // Neighbours would share a cache line.
      bytes.clear();
      const Index start = first + block * block_rows;
      for (Index i = start; i < std::min(start + block_rows, vectors.size()); ++i) {
        append_row(bytes, i);
        bytes += '\n';
      }
      blocks[block] = std::move(bytes);
    });
    for (Index block = 0; block < count; ++block) file.write(blocks[block]);
  }
}

// Whole numbers get ".0", so that a GloVe row such as "3 5.0" is never taken for a header.
void append_values(std::string& line, std::span<const float> values, char separator) {
  for (const float& value : values) {
    if (&value != values.data()) line += separator;
    char digits[32];
    char* end = std::to_chars(digits, std::end(digits), value).ptr;
    line.append(digits, end);
    if (std::all_of(digits, end, [](char c) { return c != '.' && c <= '9'; })) line += ".0";
  }
}

nn::Error cannot_hold(std::string_view format, std::string_view word) {
  return nn::Error("{} cannot hold the word \"{:.100}\"; safetensors can", format, word);
}

void check_words(const WordVectors& vectors, std::string_view format) {
  if (const auto word = unwritable_word(vectors)) throw cannot_hold(format, *word);
}

void write_header(const WordVectors& vectors, nn::OutputFile& file) {
  check_words(vectors, "a word2vec file");
  file.write(fmt::format("{} {}\n", vectors.size(), vectors.dimensions()));
}

void write_text_rows(const WordVectors& vectors, nn::OutputFile& file) {
  write_rows(vectors, file, [&](std::string& line, Index i) {
    append_values(line.append(vectors.word(i)) += ' ', vectors.row(i), ' ');
  });
}

void append_csv_word(std::string& line, std::string_view word) {
  line += '"';
  // A word that starts with ' gets one too, so that taking one off always restores the word.
  const auto start = word.find_first_not_of(white_space);
  if (start != 0 || std::string_view("=+-@'").find(word[0]) != std::string_view::npos) line += '\'';
  for (const char byte : word) line.append(byte == '"' ? 2 : 1, byte);
  line += '"';
}

void write_word_list(const WordVectors& vectors, nn::OutputFile& file, std::string_view format,
                     bool disarms) {
  for (Index i = 0; i < vectors.size(); ++i) {
    // There is no quoting: a tab makes a header, and a blank line shifts every later label.
    const auto word = vectors.word(i);
    if (word.find_first_of("\t\n\r") != std::string_view::npos || trim(word).empty() ||
        std::ssize(word) > longest_vector_word || (i == 0 && word.starts_with("\uFEFF")))
      throw cannot_hold(format, word);
    file.write(fmt::format("{}{}\n", disarms && is_formula(word) ? "'" : "", word));
  }
}

}  // namespace

std::optional<std::string_view> unwritable_word(const WordVectors& vectors) {
  for (Index i = 0; i < vectors.size(); ++i) {
    const auto word = vectors.word(i);
    if (word.empty() || std::ssize(word) > longest_vector_word) return word;
    if (word.find_first_of(white_space) != std::string_view::npos) return word;
  }
  return std::nullopt;
}

Respelled without_white_space(const WordVectors& vectors) {
  if (!unwritable_word(vectors)) return {vectors};
  std::vector<std::string> words;
  std::set<std::string> made;
  std::string example;
  Index numbered = 0;
  for (Index i = 0; i < vectors.size(); ++i) {
    std::string& word = words.emplace_back(vectors.word(i));
    if (word.find_first_of(white_space) == std::string::npos) continue;
    std::ranges::replace_if(
        word, [](char byte) { return white_space.find(byte) != std::string::npos; }, '_');
    const std::string plain = word;
    for (int number = 2; vectors.find(word) || !made.insert(word).second; ++number)
      word = fmt::format("{}~{}", plain, number);
    if (word != plain) ++numbered;
    if (example.empty() || (word != plain && numbered == 1))
      example = fmt::format("{:.70} for \"{:.60}\"", word, vectors.word(i));
  }
  const auto owner = std::make_shared<const WordVectors>(vectors);
  return {
      {Vocabulary(std::move(words)), vectors.values(), vectors.dimensions(), owner},
      fmt::format(
          "word2vec's formats cannot hold a space, so it became _ in {} of the names{}, as in {}",
          nn::with_commas(std::ssize(made)),
          numbered > 0
              ? fmt::format(", and {} got a number to stay apart", nn::with_commas(numbered))
              : "",
          example)};
}

void write_word2vec_text(const WordVectors& vectors, nn::OutputFile& file) {
  write_header(vectors, file);
  write_text_rows(vectors, file);
}

void write_word2vec_binary(const WordVectors& vectors, nn::OutputFile& file) {
  write_header(vectors, file);
  write_rows(vectors, file, [&](std::string& line, Index i) {
    line.append(vectors.word(i)).append(" ").append(nn::bytes_of(vectors.row(i)));
  });
}

void write_glove(const WordVectors& vectors, nn::OutputFile& file) {
  check_words(vectors, "a GloVe file");
  if (vectors.size() > 0 && vectors.word(0).starts_with("\uFEFF")) {
    throw cannot_hold("the first line of a GloVe file", vectors.word(0));
  }
  write_text_rows(vectors, file);
}

void write_csv(const WordVectors& vectors, nn::OutputFile& file) {
  file.write("\uFEFFword");  // Without the mark, Excel misreads all but ASCII.
  for (Index k = 1; k <= vectors.dimensions(); ++k) file.write(fmt::format(",d{}", k));
  file.write("\n");
  write_rows(vectors, file, [&](std::string& line, Index i) {
    append_csv_word(line, vectors.word(i));
    append_values(line += ',', vectors.row(i), ',');
  });
}

bool is_formula(std::string_view word) {
  const std::size_t start = word.find_first_not_of("' \"");
  return start != std::string_view::npos &&
         std::string_view("=+-@").find(word[start]) != std::string_view::npos;
}

std::string table_cell(std::string_view word, char separator) {
  std::string cell = (is_formula(word) ? "'" : "") + std::string(word);
  if (cell.find_first_of({separator, '\n', '\r', '"'}) == std::string::npos) return cell;
  std::string quoted = "\"";
  for (const char byte : cell) quoted.append(byte == '"' ? 2 : 1, byte);
  return quoted + '"';
}

nn::Path word_list_path(const nn::Path& matrix) {
  return nn::Path(matrix).replace_extension(".vocab");
}

nn::Path projector_metadata_path(const nn::Path& values) {
  const std::string prefix = values.stem() == "vectors" ? "" : values.stem().string() + "_";
  return values.parent_path() / (prefix + "metadata.tsv");
}

void write_npy_header(Index rows, Index columns, nn::OutputFile& values) {
  constexpr std::size_t header_size = 118;  // With the 10 bytes before it, a multiple of 64.
  const std::string header =
      fmt::format("{{'descr': '<f4', 'fortran_order': False, 'shape': ({}, {}), }}", rows, columns);
  values.write("\x93NUMPY" + fmt::format("{:c}{:c}{:c}{:c}{:<{}}\n", 1, 0, header_size, 0, header,
                                         header_size - 1));
}

void write_npy(const WordVectors& vectors, nn::OutputFile& values, nn::OutputFile& words) {
  write_word_list(vectors, words, "a word list", false);
  write_npy_header(vectors.size(), vectors.dimensions(), values);
  values.write(nn::bytes_of(vectors.values()));
}

void write_projector(const WordVectors& vectors, nn::OutputFile& values, nn::OutputFile& words) {
  write_word_list(vectors, words, "the Embedding Projector's metadata", true);
  write_rows(vectors, values,
             [&](std::string& line, Index i) { append_values(line, vectors.row(i), '\t'); });
}

}  // namespace models
