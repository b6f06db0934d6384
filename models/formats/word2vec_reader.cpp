#include <algorithm>
#include <cmath>
#include <cstring>

#include "models/formats/readers.hpp"
#include "models/formats/text_rows.hpp"
#include "models/io/unicode.hpp"
#include "nn/cpu/kernels.hpp"

namespace models {
namespace {

// Floats that are read from the wrong byte, or from letters, have wild exponents.
bool are_plausible(std::string_view bytes) {
  int wild = 0;
  for (std::size_t at = 0; at < bytes.size(); at += sizeof(float)) {
    float value = 0;
    std::memcpy(&value, &bytes[at], sizeof value);
    const float size = std::abs(value);
    wild |= size == 0 || (size > 1e-12F && size < 1e6F) ? 0 : 1;
  }
  return wild == 0;
}

bool is_text(std::string_view bytes) {
  while (!bytes.empty()) {
    const char32_t c = take_character(bytes);
    if (c == 0xfffd || (c < ' ' && c != '\n' && c != '\t' && c != '\r')) return false;
  }
  return true;
}

// Reads the word2vec and GloVe formats: perhaps a header, then rows in text or binary.
class RowReader {
 public:
  RowReader(Input& input, Index file_size, Index limit) : input_(input), limit_(limit) {
    line_end_ = input_.peek(longest_vector_line).find('\n') == std::string::npos ? '\r' : '\n';
    read_header();
    recognise_rows();
    // The header alone is not trusted with memory: the file must be able to hold what it claims.
    values_.reserve(std::min(std::min(rows_.value_or(0), limit) * dimensions_, file_size / 2));
  }

  TrainedModel read() && {
    binary_ ? read_binary_rows() : read_text_rows();
    const Index found = std::ssize(words_);
    // GloVe's optional header does not count its last row.
    if (rows_ && found < limit_ && found != *rows_ &&
        (found != *rows_ + 1 || words_.back() != "<unk>")) {
      throw input_.error<nn::CutShort>(
          "its header says {} rows, but it ends after {}, at {}", *rows_, found,
          binary_ ? fmt::format("byte {}", input_.offset()) : fmt::format("line {}", line_));
    }
    const auto is_decimal = [](const std::string& word) {
      return word.find('.') != std::string::npos && parse_number(word);
    };
    if (!rows_ && 2 * std::ranges::count_if(words_, is_decimal) > std::max<Index>(found, 2)) {
      throw input_.error(
          "its rows start with values, not words, as in the Projector's vectors.tsv; put its "
          "metadata.tsv beside it");
    }
    return collected(std::move(words_), std::move(values_), dimensions_,
                     binary_ ? "word2vec binary"
                     : rows_ ? "word2vec text"
                             : "GloVe text");
  }

 private:
  // The next line that is not blank, without taking it; empty at the end.
  std::string_view peek_line() {
    for (; !input_.peek(1).empty(); ++line_) {
      const auto line = input_.peek_until(line_end_, longest_vector_line);
      if (line.size() > longest_vector_line) {
        throw input_.error("line {} is longer than {} bytes", line_ + 1, longest_vector_line);
      }
      if (line.find_first_not_of(" \t\v\f\r\n") != std::string::npos) return line;
      input_.skip(line.size() + 1);
    }
    return {};
  }

  void take_line(std::string_view line) {
    input_.skip(line.size() + 1);
    ++line_;
  }

  void read_header() {
    const auto line = peek_line();
    const auto fields = split_fields(line);
    if (fields.empty()) throw input_.error("it is empty");
    if (fields.size() != 2 || line.find_first_not_of("0123456789 \t\r") != std::string::npos)
      return;
    const double rows = parse_number(fields[0]).value_or(0);
    const double dimensions = parse_number(fields[1]).value_or(0);
    if (rows < 1 || rows > most_vector_words || dimensions < 1 ||
        dimensions > most_vector_dimensions) {
      throw input_.error(
          "the header on line {} claims {:.30} rows of {:.30} dimensions; there may be 1 to {} "
          "rows of 1 to {}",
          line_ + 1, fields[0], fields[1], most_vector_words, most_vector_dimensions);
    }
    rows_ = static_cast<Index>(rows);
    dimensions_ = static_cast<Index>(dimensions);
    take_line(line);
  }

  // The first lines vote, so that one bad row is told as a bad row and not as another format.
  void recognise_rows() {
    std::vector<Index> counts;
    const auto start = input_.peek(longest_vector_line).substr(0, longest_vector_line);
    for (auto rest = start; counts.size() < 15 && !rest.empty();) {
      const auto line = rest.substr(0, rest.find(line_end_));
      if (line.size() == longest_vector_line || line.size() < rest.size() ||
          start.size() < longest_vector_line) {
        if (!split_fields(line).empty()) counts.push_back(count_values(line));
      }
      rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    }
    std::ranges::sort(counts);
    const Index usual = counts.empty() ? 0 : counts[counts.size() / 2];
    const auto is_raw = [&](unsigned char byte) {
      return byte < '\t' || (byte > '\r' && byte < ' ') || (rows_ && byte > '~');
    };
    binary_ = usual == 0 && std::ranges::any_of(start.substr(0, longest_vector_word), is_raw);
    if (rows_) return;
    dimensions_ = usual;
    if (usual > most_vector_dimensions) {
      throw input_.error("its rows have {} values; the limit is {}", usual, most_vector_dimensions);
    }
    if (usual > 0) return;
    if (binary_) {
      throw input_.error(
          "it is binary, with no word2vec header at byte 0; of a GloVe .bin use the .txt");
    }
    const auto line = peek_line();
    if (line.find('<') != std::string::npos && line.find('>') != std::string::npos) {
      throw input_.error("line {} starts an HTML page, not vectors; download the file itself",
                         line_ + 1);
    }
    throw input_.error("line {} is neither a header nor a word and its values: \"{:.60}\"",
                       line_ + 1, line);
  }

  std::span<float> add_row() {
    values_.resize(values_.size() + dimensions_);
    return std::span(values_).last(dimensions_);
  }

  void add_word(std::string_view word) {
    if (std::ssize(word) > longest_vector_word) {
      throw nn::Error("a word is longer than {} bytes", longest_vector_word);
    }
    if (std::ssize(words_) == most_vector_words) throw nn::Error("there are too many words");
    words_.emplace_back(word);
  }

  void read_text_rows() {
    for (auto line = peek_line(); !line.empty() && std::ssize(words_) < limit_;
         line = peek_line()) {
      take_line(line);
      try {
        if (line.find(' ') == std::string::npos && line.find('\t') == std::string::npos) {
          // A key that ends in a line feed leaves its values to the next line.
          const std::string key(line);
          line = peek_line();
          if (!line.starts_with(' ') || !parse_row(line, add_row()).empty())
            throw nn::Error("\"{:.40}\" has 0 values, not {}", key, dimensions_);
          take_line(line);
          add_word(key + '\n');
          continue;
        }
        add_word(parse_row(line, add_row()));
      } catch (const nn::Error& cause) {
        throw input_.error("line {}: {}", line_, cause.what());
      }
    }
  }

  // Whether a row with a word of this size has believable values, and another row after it.
  bool fits(std::size_t word_size) {
    const std::size_t end = word_size + 1 + dimensions_ * sizeof(float);
    const std::string_view bytes = input_.peek(end + 100);
    if (bytes.size() < end || !are_plausible(bytes.substr(word_size + 1, end - word_size - 1)))
      return false;
    const std::string_view next = whole_characters(bytes.substr(end), 90);
    if (next.empty() || next.starts_with('\n')) return true;
    return !has_line_feeds_ && is_text(next.substr(0, next.find(' ')));
  }

  // A space ends the word, but gensim also writes those inside one. The first that fits is taken.
  std::size_t binary_word_size() {
    const std::size_t shortest = input_.peek_until(' ', longest_vector_word).size();
    for (std::size_t size = shortest;;) {
      if (fits(size)) return size;
      const std::string_view bytes = input_.peek(size + 1000).substr(0, size + 1000);
      const std::size_t next = bytes.find(' ', size + 1);
      if (next == std::string::npos || !is_text(bytes.substr(size, next - size))) return shortest;
      size = next;
    }
  }

  void read_binary_rows() {
    const std::size_t row_size = dimensions_ * sizeof(float);
    while (std::ssize(words_) < limit_) {
      // word2vec.c ends each row with one, and gensim does not.
      const bool has_line_feed = input_.peek(1).starts_with('\n');
      if (has_line_feed) input_.skip(1);
      if (words_.size() == 1) has_line_feeds_ = has_line_feed;
      if (input_.peek(2).empty() || input_.peek(2) == "\n") return;
      const std::size_t word_size = binary_word_size();
      const auto row = input_.peek(word_size + 1 + row_size);
      const auto word = row.substr(0, word_size);
      try {
        if (word.find('\n') != std::string::npos && !is_text(word)) {
          throw nn::Error("no word starts here, so the header is wrong or the file is damaged");
        }
        if (row.size() < word_size + 1 + row_size) {
          throw nn::CutShort("the file is cut short; its header says {} rows", *rows_);
        }
        const auto values = add_row();
        std::memcpy(values.data(), &row[word_size + 1], row_size);
        if (!nn::kernels::all_finite(values)) {
          throw nn::Error("\"{:.40}\" has a value that is not a finite number", word);
        }
        add_word(word);
      } catch (nn::Error& error) {
        error.add_context(fmt::format("cannot read {}: row {}, at byte {}", input_.name(),
                                      words_.size() + 1, input_.offset()));
        throw;
      }
      input_.skip(word_size + 1 + row_size);
    }
  }

  Input& input_;
  Index limit_;
  char line_end_ = '\n';
  Index line_ = 0;             // The lines taken so far.
  std::optional<Index> rows_;  // What the header says, if there is one.
  Index dimensions_ = 0;
  bool binary_ = false;
  bool has_line_feeds_ = false;
  std::vector<std::string> words_;
  std::vector<float> values_;
};

}  // namespace

TrainedModel read_word2vec(Input& input, Index file_size, Index limit) {
  return RowReader(input, file_size, limit).read();
}

}  // namespace models
