#include <fstream>
#include <numeric>

#include "apps/common/terminal.hpp"
#include "apps/pictures/pictures.hpp"
#include "apps/vectors/answer.hpp"
#include "apps/vectors/commands.hpp"
#include "apps/vectors/destination.hpp"
#include "apps/vectors/notices.hpp"
#include "models/run/output_folder.hpp"
#include "models/vectors/lexicon.hpp"
#include "models/vectors/ngram_vectors.hpp"
#include "models/vectors/pca.hpp"

namespace cli::commands {
namespace {
using models::Lexicon;
using nn::Index;
using nn::Json;
using nn::with_commas;

// An earlier plot may be drawn again, but a run's pictures belong to its result.
bool is_earlier_plot(const nn::Path& path) {
  std::string start(200, ' ');
  if (!is_regular_file(path)) return false;
  std::ifstream(path).read(start.data(), std::ssize(start));
  return start.find(R"(class="wordloom")") != std::string::npos &&
         std::ranges::count(models::result_names, path.filename()) == 0;
}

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

std::vector<Index> rows_to_plot(const Lexicon& lexicon, const VectorsOptions& options) {
  const auto& vectors = lexicon.vectors();
  std::vector<Index> chosen;
  for (const auto& word : options.words) chosen.push_back(lexicon.row(word));
  tell_guests(lexicon);
  if (chosen.empty()) {
    chosen.resize(vectors.size());
    std::iota(chosen.begin(), chosen.end(), 0);
    std::ranges::sort(chosen, {},
                      [&](Index row) { return std::pair(-vectors.vocabulary().count(row), row); });
    chosen.resize(std::min(vectors.size(), options.limit.value_or(100)));
  }
  std::vector<Index> rows;
  const auto add = [&](Index row) {
    if (std::ranges::count(rows, row) == 0) rows.push_back(row);
    if (std::ssize(rows) <= most_plotted_words) return;
    throw UsageError(fmt::format("a picture has room for {} words", most_plotted_words));
  };
  for (const Index row : chosen) add(row);
  if (options.neighbours == 0) return rows;
  for (const Index row : chosen) {
    for (const auto& neighbour : nearest(vectors, row, options.neighbours)) add(neighbour.row);
  }
  return rows;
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

void plot(const VectorsOptions& options) {
  if (options.limit && !options.words.empty()) throw UsageError("give words or --limit, not both");
  const nn::Path out = output_path(options.out);
  refuse_to_replace(out, {options.file}, options.overwrite || is_earlier_plot(out));
  if (const auto kind = nn::Path(options.out).extension();
      !kind.empty() && kind != ".svg" && kind != ".SVG") {
    throw UsageError("the picture is an SVG; give --out a name that ends in .svg");
  }
  const Lexicon lexicon(open_vectors(options.file));
  const auto& vectors = lexicon.vectors();
  const auto rows = rows_to_plot(lexicon, options);
  const auto name = (nn::Path(options.file) / "").parent_path().filename().string();
  nn::write_file(out, embeddings_svg(vectors, rows, "Words of " + name));

  auto summary = fmt::format("drew {} words in {}", rows.size(), options.out);
  Json json{{"file", options.out}};
  auto places = vectors.gather(rows);
  if (vectors.dimensions() > 2) {
    const auto pca = models::fit_pca(places, vectors.dimensions());
    places = pca.project(places);
    json["variance_explained"] = pca.explained;
    summary += fmt::format("; its axes explain {} and {} of their variance",
                           percent(pca.explained[0]), percent(pca.explained[1]));
  }
  auto place = places.begin();
  for (const Index row : rows) {
    Json point{{"word", vectors.word(row)}, {"x", nn::shortest_double(*place++)}};
    if (vectors.dimensions() > 1) point["y"] = nn::shortest_double(*place++);
    json["points"].push_back(point);
  }
  tell({printable(summary) + "\n", json}, options, true);
}

}  // namespace cli::commands
