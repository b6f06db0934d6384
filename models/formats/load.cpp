#include "models/formats/load.hpp"

#include <fstream>

#include "models/formats/readers.hpp"
#include "models/formats/result_files.hpp"
#include "models/io/table.hpp"

namespace models {
namespace {

constexpr std::string_view save_as_matrix =
    "write the table with numpy.save as NAME.npy, and its words to NAME.vocab, one a line";

// A header's size of under 4 GB, then the header's JSON.
bool is_safetensors(std::string_view start) {
  return start.size() > 8 && start.substr(4, 5) == std::string_view("\0\0\0\0{", 5);
}

TrainedModel from_model(const nn::Safetensors& file, const nn::Path& path) {
  return is_model_file(file) ? read_model(file) : read_bare_table(file, path);
}

// Files that people take for vectors, and what to do with each.
void refuse_other_programs(Input& input) {
  const std::string_view start = input.peek(4096);
  const auto has = [&](std::string_view text) {
    return start.find(text) != std::string_view::npos;
  };
  if (start.starts_with("SQLite format 3"))
    throw input.error(
        "it is an SQLite database, as Magnitude's files are: use the .vec or .bin that it was made "
        "from, or write its keys and vectors as word2vec text");
  if (start.starts_with("\x89HDF"))
    throw input.error("it is an HDF5 file, as Keras writes: {}", save_as_matrix);
  if (!start.starts_with('\x80') || start.size() < 2 || start[1] < 2 || start[1] > 5) return;
  if (has("gensim"))
    throw input.error(
        "it is gensim's own file: open it in Python with wordloom.load, and save it from there");
  throw input.error("it is a pickle of Python or PyTorch, which could run any code: {}",
                    save_as_matrix);
}

TrainedModel read_any(Input& input, const nn::Path& path, Index size,
                      Index limit = most_vector_words) {
  const auto start = input.peek(9);
  if (is_safetensors(start)) {
    const auto all = std::make_shared<const std::string>(input.take_rest());
    auto model = nn::Safetensors::parse(*all, input.name());
    model.keep.push_back(all);
    return from_model(model, path);
  }
  if (start.starts_with("\x93NUMPY")) return read_npy(input, path);
  if (start.size() > 8 && start.find_first_not_of('\0') == std::string::npos)
    throw input.error("it starts with nothing but zero bytes");
  if (is_fasttext(start)) return read_fasttext(input.take_rest(), input.name());
  if (start.starts_with("\xff\xfe") || start.starts_with("\xfe\xff"))
    throw input.error("byte 0 marks it as UTF-16; save it as UTF-8");
  if (start.starts_with("\uFEFF")) input.skip(3);
  refuse_other_programs(input);
  if (auto file = read_projector(input, path)) return std::move(*file);
  if (auto file = read_vector_table(input)) return std::move(*file);
  return read_word2vec(input, size, limit);
}

[[noreturn]] void refuse_spacy(const nn::Path& path) {
  throw nn::Error(
      "{} belongs to spaCy, whose words only spaCy can match to their rows: write each word of "
      "nlp.vocab.vectors and its vector to a line of a text file",
      path.string());
}

// Notes on a model are passed over, and so is the same model in another format.
TrainedModel read_archive(ByteReader& bytes, const nn::Path& path,
                          const std::function<std::string_view()>& read) {
  std::vector<std::string> members;
  std::optional<TrainedModel> found;
  std::exception_ptr failure;
  do {
    const nn::Path name = bytes.name().substr(
        (path == "-" ? std::string("standard input") : path.string()).size() + 1);
    if (is_documentation(name) || name.extension() == ".json") continue;
    if (name.filename() == "data.pkl")
      throw nn::Error("{} is a file of PyTorch, which could run any code: {}", path.string(),
                      save_as_matrix);
    if (name.filename() == "key2row") refuse_spacy(path);
    members.push_back(name);
    if (members.size() > 1) continue;
    try {
      Input input(read, bytes.name());
      found = read_any(input, bytes.name(), 0);
    } catch (const nn::Error&) {
      failure = std::current_exception();
    }
  } while (bytes.next_file());
  if (members.empty()) throw nn::Error("{} holds no vectors", path.string());
  if (failure && members.size() == 1) std::rethrow_exception(failure);
  const auto model_of = [](const nn::Path& name) {
    return unpacked_name(name).replace_extension();
  };
  if (found && std::ranges::count(members, model_of(members[0]), model_of) == std::ssize(members))
    return std::move(*found);
  throw nn::Error("{} holds several files: {}. Open one with: {} {} {} | vectors info -",
                  path.string(), quoted_names(members),
                  path.extension() == ".zip" ? "unzip -p" : "tar -xOf",
                  nn::shell_word(path.string()), nn::shell_word(members[0]));
}

// Spaces for a pipe, which can be read only once.
std::string start_of(const nn::Path& file) {
  std::error_code ignored;
  std::string start(9, ' ');
  if (is_regular_file(file, ignored)) std::ifstream(file).read(start.data(), std::ssize(start));
  return start;
}

TrainedModel read_file(const nn::Path& path, const std::function<void()>& poll, Index limit) {
  std::error_code ignored;
  for (const nn::Path& folder : {path, path / "vocab", path.parent_path()}) {
    if (exists(folder / "key2row", ignored)) refuse_spacy(path);
  }
  const bool is_projector_folder =
      !exists(model_path(path), ignored) && exists(path / "vectors.tsv", ignored);
  const nn::Path file = is_projector_folder ? path / "vectors.tsv" : model_path(path);
  const bool regular = is_regular_file(file, ignored);
  const std::string start = start_of(file);
  if (is_safetensors(start)) return from_model(nn::Safetensors::open(file), file);
  if (is_fasttext(start)) return read_fasttext(nn::MappedFile(file).bytes(), file.string());

  ByteReader bytes(file);
  const auto read = [&] {
    poll();
    return bytes.read();
  };
  if (bytes.is_in_archive()) return read_archive(bytes, file, read);
  Input input(read, bytes.name());
  return read_any(input, file, regular ? static_cast<Index>(file_size(file)) : 0, limit);
}

}  // namespace

TrainedModel collected(std::vector<std::string> words, std::vector<float> values, Index dimensions,
                       std::string format, bool skips_empty) {
  const Vocabulary all(std::move(words));
  TrainedModel model(WordVectors::owning(all, std::move(values), dimensions));
  Origin& file = model.origin = {std::move(format)};
  std::vector<bool> kept(all.size());
  for (Index row = 0; row < all.size(); ++row) {
    const bool is_empty = skips_empty && (all.word(row).empty() || all.word(row).ends_with('\n'));
    kept[row] = !is_empty && all.find(all.word(row)) == row;
    if (!kept[row]) ++(is_empty ? file.skipped_rows : file.repeated_words);
  }
  if (file.skipped_rows == all.size()) throw nn::Error("no row of the vectors has a word");
  model.vectors = model.vectors.only(kept);
  return model;
}

std::optional<nn::Safetensors> map_model_file(const nn::Path& path) {
  if (!is_safetensors(start_of(model_path(path)))) return std::nullopt;
  nn::Safetensors file = nn::Safetensors::map(model_path(path), false);
  if (!is_model_file(file)) return std::nullopt;
  return file;
}

TrainedModel load_model(const nn::Path& path, const std::function<void()>& poll, Index limit) {
  TrainedModel model = read_file(path, poll, limit);
  return limit < model.vectors.size() ? model.with_only(model.vectors.first(limit)) : model;
}

}  // namespace models
