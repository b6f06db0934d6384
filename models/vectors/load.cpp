#include "models/vectors/load.hpp"

#include <algorithm>
#include <cstring>
#include <fstream>
#include <functional>
#include <utility>

#include "models/text/bytes.hpp"
#include "models/vectors/model_file.hpp"
#include "models/vectors/text_rows.hpp"
#include "nn/base/error.hpp"

namespace models {
namespace {
using nn::Index;
constexpr auto npos = std::string_view::npos;

constexpr std::size_t longest_line = 64 * most_vector_dimensions;

// Bytes that can be looked at before they are taken. Views last until the next `peek`.
class Input {
 public:
  Input(std::function<std::string_view()> read, std::string name)
      : read_(std::move(read)), name_(std::move(name)) {}

  // At least `count` bytes, or all that are left.
  std::string_view peek(std::size_t count) {
    while (buffer_.size() - start_ < count && !ended_) {
      const auto block = read_();
      buffer_.erase(0, std::exchange(start_, 0)).append(block);
      ended_ = block.empty();
    }
    return std::string_view(buffer_).substr(start_);
  }

  // The bytes before the next `end`, or all that are left. It looks no further than `most`.
  std::string_view peek_until(char end, std::size_t most) {
    for (std::size_t count = 1;; count *= 2) {
      const auto bytes = peek(count).substr(0, most + 1);
      const auto at = bytes.find(end);
      if (at != npos || ended_ || bytes.size() > most) return bytes.substr(0, at);
      count = bytes.size();
    }
  }

  void skip(std::size_t count) {
    count = std::min(count, buffer_.size() - start_);
    start_ += count;
    offset_ += count;
  }

  Index offset() const { return offset_; }

  template <class... Args>
  nn::Error error(fmt::format_string<Args...> cause, Args&&... args) const {
    return nn::Error("cannot read {}: {}", name_, fmt::format(cause, std::forward<Args>(args)...));
  }

 private:
  std::function<std::string_view()> read_;
  std::string name_;
  std::string buffer_;
  std::size_t start_ = 0;
  Index offset_ = 0;
  bool ended_ = false;
};

// Reads the word2vec and GloVe formats: perhaps a header, then rows in text or binary.
class RowReader {
 public:
  RowReader(Input& input, Index file_size) : input_(input) {
    if (input_.peek(3).starts_with("\uFEFF")) input_.skip(3);
    line_end_ = input_.peek(longest_line).find('\n') == npos ? '\r' : '\n';
    read_header();
    recognise_rows();
    // The header alone is not trusted with memory: the file must be able to hold what it claims.
    values_.reserve(std::min(rows_.value_or(0) * dimensions_, file_size / 2));
  }

  VectorFile read() && {
    binary_ ? read_binary_rows() : read_text_rows();
    const Index found = std::ssize(words_);
    // GloVe's optional header does not count its last row.
    if (rows_ && found != *rows_ && (found != *rows_ + 1 || words_.back() != "<unk>")) {
      throw input_.error(
          "its header says {} rows, but it ends after {}, at {}", *rows_, found,
          binary_ ? fmt::format("byte {}", input_.offset()) : fmt::format("line {}", line_));
    }
    const auto is_decimal = [](const std::string& word) {
      return word.find('.') != npos && parse_number(word);
    };
    if (!rows_ && 2 * std::ranges::count_if(words_, is_decimal) > std::max<Index>(found, 2)) {
      throw input_.error(
          "its rows start with values, not words, as in the Projector's vectors.tsv; use the file "
          "that it was made from");
    }
    Vocabulary vocabulary(std::move(words_));
    const Index repeated = drop_repeats(vocabulary);
    const char* format = binary_ ? "word2vec binary" : rows_ ? "word2vec text" : "GloVe text";
    return {WordVectors::owning(vocabulary, std::move(values_), dimensions_), format, repeated};
  }

 private:
  // The next line that is not blank, without taking it; empty at the end.
  std::string_view peek_line() {
    for (; !input_.peek(1).empty(); ++line_) {
      const auto line = input_.peek_until(line_end_, longest_line);
      if (line.size() > longest_line) {
        throw input_.error("line {} is longer than {} bytes", line_ + 1, longest_line);
      }
      if (line.find_first_not_of(" \t\v\f\r\n") != npos) return line;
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
    if (fields.size() != 2 || line.find_first_not_of("0123456789 \t\r") != npos) return;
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
    const auto start = input_.peek(longest_line).substr(0, longest_line);
    for (auto rest = start; counts.size() < 15 && !rest.empty();) {
      const auto line = rest.substr(0, rest.find(line_end_));
      if (line.size() == longest_line || line.size() < rest.size() || start.size() < longest_line) {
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
          "it is binary, with no word2vec header at byte 0; of a GloVe .bin use the .txt, and of "
          "a gensim model what save_word2vec_format writes");
    }
    const auto line = peek_line();
    if (line.find('<') != npos && line.find('>') != npos) {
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
    for (auto line = peek_line(); !line.empty(); line = peek_line()) {
      take_line(line);
      try {
        add_word(parse_row(line, add_row()));
      } catch (const nn::Error& cause) {
        throw input_.error("line {}: {}", line_, cause.what());
      }
    }
  }

  void read_binary_rows() {
    const std::size_t row_size = dimensions_ * sizeof(float);
    while (true) {
      if (input_.peek(1).starts_with('\n')) input_.skip(1);  // word2vec.c has it, gensim does not.
      if (input_.peek(2).empty() || input_.peek(2) == "\n") return;
      const auto word_size = input_.peek_until(' ', longest_vector_word).size();
      const auto row = input_.peek(word_size + 1 + row_size);
      const auto word = row.substr(0, word_size);
      try {
        if (word.empty() || word.find('\n') != npos) {
          throw nn::Error("no word starts here, so the header is wrong or the file is damaged");
        }
        if (row.size() < word_size + 1 + row_size) {
          throw nn::Error("the file is cut short; its header says {} rows", *rows_);
        }
        const auto values = add_row();
        std::memcpy(values.data(), &row[word_size + 1], row_size);
        if (!all_finite(values)) {
          throw nn::Error("\"{:.40}\" has a value that is not a finite number", word);
        }
        add_word(word);
      } catch (const nn::Error& cause) {
        throw input_.error("row {}, at byte {}: {}", words_.size() + 1, input_.offset(),
                           cause.what());
      }
      input_.skip(word_size + 1 + row_size);
    }
  }

  Index drop_repeats(Vocabulary& vocabulary) {
    const auto is_first = [&](Index i) { return vocabulary.find(vocabulary.word(i)) == i; };
    const Index rows = vocabulary.size();
    Index row = 0;
    while (row < rows && is_first(row)) ++row;
    if (row == rows) return 0;
    std::vector<std::string> kept(vocabulary.words().begin(), vocabulary.words().begin() + row);
    for (; row < rows; ++row) {
      if (!is_first(row)) continue;
      std::copy_n(&values_[row * dimensions_], dimensions_, &values_[kept.size() * dimensions_]);
      kept.emplace_back(vocabulary.word(row));
    }
    values_.resize(kept.size() * dimensions_);
    vocabulary = Vocabulary(std::move(kept));
    return rows - vocabulary.size();
  }

  Input& input_;
  char line_end_ = '\n';
  Index line_ = 0;             // The lines taken so far.
  std::optional<Index> rows_;  // What the header says, if there is one.
  Index dimensions_ = 0;
  bool binary_ = false;
  std::vector<std::string> words_;
  std::vector<float> values_;
};

// A header's size of under 4 GB, then the header's JSON.
bool is_safetensors(std::string_view start) {
  return start.size() > 8 && start.substr(4, 5) == std::string_view("\0\0\0\0{", 5);
}

VectorFile from_model(const nn::Safetensors& file) {
  return {read_vectors(file), "safetensors", 0, file.metadata,
          std::make_shared<const nn::Safetensors>(file)};
}

}  // namespace

VectorFile load_vector_file(const nn::Path& path, const std::function<void()>& poll) {
  const auto file = model_path(path);
  std::error_code ignored;
  const bool regular = is_regular_file(file, ignored);
  if (std::string start(9, ' ');
      regular && std::ifstream(file).read(start.data(), 9) && is_safetensors(start))
    return from_model(nn::Safetensors::open(file));

  ByteReader bytes(file);
  const auto read = [&] {
    poll();
    return bytes.read();
  };
  Input input(read, bytes.name());
  auto result = [&] {
    const auto start = input.peek(9);
    if (is_safetensors(start)) {
      const auto all = std::make_shared<const std::string>(input.peek(npos));
      auto model = nn::Safetensors::parse(*all, bytes.name());
      model.keep.push_back(all);
      return from_model(model);
    }
    if (start.size() > 8 && start.find_first_not_of('\0') == npos)
      throw input.error("it starts with nothing but zero bytes");
    if (start.starts_with("\xba\x16\x4f\x2f")) {
      throw input.error("byte 0 starts a fastText model; use the .vec file that comes with it");
    }
    if (start.starts_with("\xff\xfe") || start.starts_with("\xfe\xff")) {
      throw input.error("byte 0 marks it as UTF-16; save it as UTF-8");
    }
    return RowReader(input, regular ? file_size(file) : 0).read();
  }();
  if (bytes.next_file()) {
    throw nn::Error("{} holds several files; unpack the one that you want", file.string());
  }
  return result;
}

}  // namespace models
