#include "apps/common/terminal.hpp"
#include "apps/vectors/commands.hpp"
#include "apps/vectors/output/answer.hpp"
#include "apps/vectors/output/destination.hpp"
#include "apps/vectors/output/notices.hpp"
#include "models/model/ngram_vectors.hpp"
#include "models/query/lexicon.hpp"

namespace cli::commands {
namespace {
using models::Lexicon;
using nn::Index;
using nn::Json;
using nn::with_commas;

// One row for each value, under its path, such as model.window.
void add_settings(Table& table, const std::string& path, const Json& value) {
  if (!value.is_object()) {
    const auto text = value.is_string() ? value.get<std::string>() : value.dump();
    return table.push_back({path, shortened(text, 70)});
  }
  for (const auto& [key, inner] : value.items()) {
    add_settings(table, path.empty() ? key : fmt::format("{}.{}", path, key), inner);
  }
}

}  // namespace

void info(const VectorsOptions& options) {
  const auto file = open_vectors(options.file);
  Json json{{"format", file.format},
            {"words", file.vectors.size()},
            {"dimensions", file.vectors.dimensions()}};
  if (const auto& ngrams = file.vectors.ngrams()) json["ngrams"] = ngrams->size();
  if (file.repeated_words > 0) json["repeated_words"] = file.repeated_words;
  if (file.skipped_rows > 0) json["skipped_rows"] = file.skipped_rows;
  for (const auto* key : {"run", "config", "tokenizer", "fasttext"}) {
    if (!file.metadata.contains(key)) continue;
    json[key] = nn::parse_json(file.metadata.at(key), fmt::format("the model's {}", key));
  }
  Table table;
  for (const auto& [key, value] : json.items()) {
    const bool in_config = key == "tokenizer" && json.contains("config");
    if (!in_config) add_settings(table, key == "config" ? "" : key, value);
  }
  Answer{aligned(table, "l"), json}.print(options.json);
}

void convert(const VectorsOptions& options) {
  const Destination destination(output_path(options.out), options.format,
                                {options.file, options.word_list}, options.overwrite);
  const auto file = open_vectors(options.file);
  auto vectors = file.vectors;
  if (!options.word_list.empty()) {
    const Lexicon lexicon(file);
    vectors = lexicon.vectors().chosen(listed_rows(lexicon, options.word_list, true));
    tell_guests(lexicon);
  }
  vectors = vectors.first(options.limit.value_or(vectors.size()));
  destination.write(vectors, file);
  tell({printable(fmt::format("wrote {} words to {}", with_commas(vectors.size()),
                              nn::join(destination.files(), " and "))) +
            "\n",
        {{"files", destination.files()},
         {"format", destination.format()},
         {"words", vectors.size()},
         {"dimensions", vectors.dimensions()}}},
       options, true);
}

}  // namespace cli::commands
