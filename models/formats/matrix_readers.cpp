// Files with nothing but values, whose words are in another file.
#include <algorithm>
#include <regex>

#include "models/formats/model_file.hpp"
#include "models/formats/readers.hpp"
#include "models/formats/text_rows.hpp"
#include "models/formats/word_list.hpp"
#include "models/formats/writers.hpp"
#include "models/io/bytes.hpp"
#include "nn/cpu/kernels.hpp"

namespace models {
namespace {

TrainedModel with_words(std::vector<std::string> words, const nn::Path& list,
                        std::vector<float> values, Index dimensions, const nn::Path& path,
                        const char* format) {
  const Index rows = std::ssize(values) / dimensions;
  while (std::ssize(words) > rows && words.back().empty()) words.pop_back();
  if (std::ssize(words) != rows)
    throw nn::Error("{} has {} rows, but {} has {} words", path.string(), rows, list.string(),
                    words.size());
  if (!nn::kernels::all_finite(values))
    throw nn::Error("{} has a value that is not a finite 32-bit number", path.string());
  return collected(std::move(words), std::move(values), dimensions, format);
}

TrainedModel with_word_list(std::vector<float> values, const std::vector<Index>& shape,
                            const nn::Path& path, const char* format) {
  if (shape[0] < 1 || shape[1] < 1 || shape[1] > most_vector_dimensions)
    throw nn::Error("{} has {} rows of {} values; a row may have 1 to {}", path.string(), shape[0],
                    shape[1], most_vector_dimensions);
  const std::vector<nn::Path> lists = word_lists_beside(path);
  for (const nn::Path& list : lists) {
    std::vector<std::string> words = read_word_list(list, shape[0]);
    if (std::ssize(words) == shape[0])
      return with_words(std::move(words), list, std::move(values), shape[1], path, format);
  }
  if (!lists.empty() && !read_word_list(lists[0], shape[0]).empty())
    return with_words(read_word_list(lists[0], shape[0]), lists[0], std::move(values), shape[1],
                      path, format);
  throw nn::Error("{} has no words: put them in {}, one a line", path.string(),
                  word_list_path(unpacked_name(path)).string());
}

}  // namespace

TrainedModel read_npy(Input& input, const nn::Path& path) {
  const std::string header = read_npy_header(input);
  std::smatch type;
  std::smatch extents;
  if (!std::regex_search(header, type, std::regex("'descr': *'<f([248])'")) ||
      !std::regex_search(header, extents,
                         std::regex(R"('shape': *\((\d{1,10})L?, *(\d{1,6})L?,? *\))")))
    throw input.error("it is not a matrix of little-endian floats");
  const Index width = std::stoi(type[1]);
  const Index rows = std::stoll(extents[1]);
  const Index columns = std::stoll(extents[2]);

  std::vector<float> values;
  for (std::string_view block; std::ssize(block = input.peek(1 << 16)) >= width;) {
    block.remove_suffix(block.size() % width);
    const std::vector<float> part = as_floats(block, fmt::format("F{}", 8 * width));
    values.insert(values.end(), part.begin(), part.end());
    input.skip(block.size());
  }
  if (std::ssize(values) != rows * columns)
    throw input.error("its header says {} values, and it has {}", rows * columns, values.size());
  if (header.find("True") != std::string::npos) {  // Fortran's order: column after column.
    const std::vector<float> by_column = values;
    for (Index i = 0; i < rows * columns; ++i)
      values[i] = by_column[i % columns * rows + i / columns];
  }
  return with_word_list(std::move(values), {rows, columns}, path, "NumPy");
}

TrainedModel read_bare_table(const nn::Safetensors& file, const nn::Path& path) {
  const auto is_matrix = [](const auto& entry) { return entry.second.shape.size() == 2; };
  if (file.arrays.contains("vocabulary/offsets"))
    throw nn::Error(
        "{} is a model of Wordloom that has lost its metadata: whatever saved it again must pass "
        "that on, without the keys wordloom_checksum and wordloom_version",
        file.source);
  if (std::ranges::count_if(file.arrays, is_matrix) != 1 || file.metadata.contains("graph"))
    throw nn::Error("{} is a safetensors file, but its metadata names no \"vectors\" of words",
                    file.source);
  const auto& table = std::ranges::find_if(file.arrays, is_matrix)->second;
  return with_word_list(as_floats(table.bytes, table.dtype), table.shape, path, "safetensors");
}

std::optional<TrainedModel> read_projector(Input& input, const nn::Path& path) {
  const nn::Path list = projector_metadata_path(path);
  const auto first = split_fields(input.peek_until('\n', longest_vector_line));
  const auto is_value = [](std::string_view field) { return parse_number(field).has_value(); };
  if (path.extension() != ".tsv" || !is_regular_file(list) || first.empty() ||
      !std::ranges::all_of(first, is_value))
    return std::nullopt;
  const Index dimensions = std::ssize(first);
  std::vector<float> values;
  for (Index number = 1; !input.peek(1).empty(); ++number) {
    const std::string_view line = input.peek_until('\n', longest_vector_line);
    const auto fields = split_fields(line);
    try {
      if (!fields.empty() && std::ssize(fields) != dimensions)
        throw nn::Error("it has {} values, not {}", fields.size(), dimensions);
      for (const std::string_view field : fields) values.push_back(parse_value(field));
    } catch (const nn::Error& cause) {
      throw input.error("line {}: {}", number, cause.what());
    }
    input.skip(line.size() + 1);
  }
  // Metadata has a header exactly if it has several columns.
  std::vector<std::string> words = read_lines(list);
  if (!words.empty() && words[0].find('\t') != std::string::npos) words.erase(words.begin());
  for (std::string& word : words) {
    word.resize(std::min(word.find('\t'), word.size()));
    if (word.starts_with('\'') && is_formula(word)) word.erase(0, 1);
  }
  return with_words(std::move(words), list, std::move(values), dimensions, path,
                    "Embedding Projector");
}

}  // namespace models
