#include "models/text/sources.hpp"

#include <set>

#include "models/io/records.hpp"
#include "models/io/table.hpp"
#include "models/io/unicode.hpp"

namespace models {
namespace {
namespace fs = std::filesystem;

bool is_named(const fs::path& name, std::initializer_list<std::string_view> names) {
  return std::ranges::count(names, name.native()) > 0;
}

// `visited` keeps links from leading in circles.
void add_folder(const fs::path& folder, const FolderFilter& filter, std::set<fs::path>& visited,
                std::vector<fs::path>& files) {
  if (!visited.insert(fs::canonical(folder)).second) return;
  std::vector<fs::path> entries{fs::directory_iterator(folder), {}};
  std::ranges::sort(entries);
  if (filter) filter(entries, visited.size() == 1);
  for (const auto& entry : entries) {
    const fs::path name = entry.filename();
    if (name.native().starts_with('.') ||
        is_named(name, {"__MACOSX", "Thumbs.db", "desktop.ini"})) {
      continue;
    }
    if (fs::is_directory(entry)) {
      add_folder(entry, filter, visited, files);
    } else if (!fs::is_other(entry)) {
      files.push_back(entry);
    }
  }
}

void add_path(const fs::path& path, const FolderFilter& filter, std::vector<fs::path>& files) {
  if (path != "-" && !fs::exists(path)) {
    const bool downloaded = std::ranges::count(path.parent_path(), fs::path("data")) > 0;
    throw nn::Error("the corpus {} does not exist; {}name your own with --corpus",
                    path.lexically_normal().string(),
                    downloaded ? "download it with ./run data, or " : "");
  }
  if (path == "-" || !fs::is_directory(path)) return files.push_back(path);
  const std::size_t before = files.size();
  std::set<fs::path> visited;
  add_folder(path, filter, visited, files);
  if (files.size() == before) throw nn::Error("the corpus folder {} has no files", path.string());
}

// Whether a file starts as a table with a classifier's column.
bool has_column(const std::string& first_line, const CorpusOptions& options) {
  const std::string column = options.column.value_or("text");
  return std::ranges::any_of(std::string_view("\t,;"), [&](char separator) {
    const std::vector<std::string> cells = split_line(first_line, separator);
    return (find_name(cells, column) && (cells.size() > 1 || options.labels == Labels::ignored)) ||
           (separator == '\t' && cells.size() > 1 && find_number(column, cells.size()));
  });
}

CorpusFormat format_of(TextReader& reader, const CorpusOptions& options) {
  if (options.format) return *options.format;
  if (starts_as_json_lines(reader.peek())) return CorpusFormat::jsonl;
  const std::string_view start = trim(reader.peek());
  const std::string first_line = normalize(start.substr(0, start.find('\n')), true);
  // A column asks for a table, whatever the name: Excel saves "Unicode text" tables as .txt.
  const bool asks_for_table =
      ((options.column || options.label) && !options.has_inherited_column) || options.group_by ||
      options.where || options.delimiter;
  if (options.labels != Labels::none && first_line.starts_with(label_prefix) && !asks_for_table)
    return CorpusFormat::text;
  const fs::path name = unpacked_name(normalize(reader.name(), true));
  if (is_named(name.extension(), {".jsonl", ".ndjson", ".json"})) return CorpusFormat::jsonl;
  if (is_named(name.extension(), {".tsv", ".tab"})) return CorpusFormat::tsv;
  const bool has_header = options.labels != Labels::none &&
                          first_line.find(label_prefix) == std::string::npos &&
                          has_column(first_line, options);
  return name.extension() == ".csv" || asks_for_table || has_header ? CorpusFormat::csv
                                                                    : CorpusFormat::text;
}

std::vector<nn::Path> corpus_files(const CorpusOptions& options, const FolderFilter& filter) {
  std::vector<nn::Path> files;
  try {
    for (const auto& path : options.paths()) add_path(path, filter, files);
  } catch (const fs::filesystem_error& error) {
    throw nn::Error("cannot read {}: {}", error.path1().string(), error.code().message());
  }
  if (files.empty()) throw nn::Error("there is no corpus; set corpus.path, or use --corpus");
  return files;
}

}  // namespace

Reading read_sources(const CorpusOptions& options, const FolderFilter& filter,
                     const std::function<void(TextReader&, CorpusFormat)>& read) {
  const bool wants_records = options.column || options.tokenizer.has_items() ||
                             options.format.value_or(CorpusFormat::text) != CorpusFormat::text;
  const std::vector<std::string> named = options.paths();
  Reading reading{.files = corpus_files(options, filter)};
  for (const nn::Path& file : reading.files) {
    ByteReader bytes(file);
    do {
      const bool is_chosen = !bytes.is_in_archive() && std::ranges::count(named, file.native()) > 0;
      try {
        if (!is_chosen && wants_records && is_documentation(bytes.name()))
          throw NotText("it has no records");
        TextReader reader(
            bytes, Decoding{options.encoding, options.invalid_bytes == InvalidBytes::replace});
        reader.skip(options.skip_characters);
        read(reader, format_of(reader, options));
        reading.notes.replaced_bytes += reader.replaced_bytes();
      } catch (const NotText&) {
        if (is_chosen) throw;
        reading.notes.skipped_files.push_back(bytes.name());
      }
    } while (bytes.next_file());
    reading.checksum =
        nn::checksum(options.column.value_or(""), reading.checksum + bytes.checksum());
  }
  return reading;
}

}  // namespace models
