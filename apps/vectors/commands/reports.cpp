#include "apps/common/terminal.hpp"
#include "apps/vectors/commands.hpp"
#include "apps/vectors/input.hpp"
#include "apps/vectors/output/answer.hpp"
#include "apps/vectors/output/destination.hpp"
#include "models/query/lexicon.hpp"

namespace cli::commands {
namespace {
using models::Lexicon;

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
  const auto model = open_model(options.file);
  const auto& [format, repeated_words, skipped_rows] = model.origin;
  Json json{{"format", format},
            {"words", model.vectors.size()},
            {"dimensions", model.vectors.dimensions()}};
  if (model.ngrams) json["ngrams"] = model.ngrams->ngrams.size();
  if (repeated_words > 0) json["repeated_words"] = repeated_words;
  if (skipped_rows > 0) json["skipped_rows"] = skipped_rows;
  if (model.network) {
    json["run"] = nn::parse_json(model.network->summary, "the model's run");
    json["config"] = nn::parse_json(model.network->config, "the model's config");
  }
  if (auto pipeline = model.pipeline)
    json["tokenizer"] = nn::write_fields([&](nn::Fields& all) { pipeline->tokenizer.fields(all); });
  if (model.fasttext)
    json["fasttext"] = nn::parse_json(model.fasttext->settings, "fastText's settings");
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
  models::TrainedModel model = open_model(options.file);
  const models::WordVectors& vectors = model.vectors;
  model.network.reset();
  if (!options.word_list.empty()) {
    Lexicon lexicon(model);
    const std::vector<Index> rows = listed_rows(lexicon, options.word_list, true);
    model = model.with_only(lexicon.vectors().chosen(rows));
    tell_notes(lexicon.notes());
  }
  if (options.limit && *options.limit < vectors.size())
    model = model.with_only(vectors.first(*options.limit));
  destination.write(model);
  tell({text_line("wrote {} words to {}", with_commas(vectors.size()),
                  nn::join(destination.files(), " and ")),
        {{"files", destination.files()},
         {"format", destination.format()},
         {"words", vectors.size()},
         {"dimensions", vectors.dimensions()}}},
       options, true);
}

}  // namespace cli::commands
