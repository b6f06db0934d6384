// vectors plot
#include <algorithm>
#include <fstream>

#include "apps/common/terminal.hpp"
#include "apps/pictures/pictures.hpp"
#include "apps/vectors/input.hpp"
#include "apps/vectors/output/answer.hpp"
#include "apps/vectors/output/destination.hpp"
#include "models/formats/result_files.hpp"
#include "models/project/pca.hpp"

namespace cli::commands {
namespace {

using models::Lexicon;

// An earlier plot may be drawn again, but a run's pictures belong to its result.
bool is_earlier_plot(const nn::Path& path) {
  std::string start(200, ' ');
  if (!is_regular_file(path)) return false;
  std::ifstream(path).read(start.data(), std::ssize(start));
  return start.find(R"(class="wordloom")") != std::string::npos &&
         std::ranges::count(models::result_names, path.filename()) == 0;
}

std::vector<Index> rows_to_plot(Lexicon& lexicon, const VectorsOptions& options) {
  const auto& vectors = lexicon.vectors();
  std::vector<Index> chosen;
  for (const auto& word : options.words) chosen.push_back(lexicon.row(word));
  tell_notes(lexicon.notes());
  if (chosen.empty())
    chosen = frequent_words(vectors.vocabulary(),
                            options.limit.value_or(options.layout == "tsne" ? 2000 : 100));
  std::vector<Index> rows;
  const auto add = [&](Index row) {
    if (std::ranges::count(rows, row) == 0) rows.push_back(row);
    if (std::ssize(rows) <= most_mapped_words) return;
    throw UsageError(fmt::format("a picture has room for {} words", most_mapped_words));
  };
  for (const Index row : chosen) add(row);
  if (options.neighbours == 0) return rows;
  for (const Index row : chosen) {
    for (const auto& neighbour : nearest(vectors, row, options.neighbours)) add(neighbour.row);
  }
  return rows;
}

}  // namespace

void plot(const VectorsOptions& options) {
  if (options.limit && !options.words.empty()) throw UsageError("give words or --limit, not both");
  const nn::Path out = output_path(options.out);
  refuse_to_replace(out, {options.file}, options.overwrite || is_earlier_plot(out));
  if (const auto kind = nn::Path(options.out).extension();
      !kind.empty() && kind != ".svg" && kind != ".SVG") {
    throw UsageError("the picture is an SVG; give --out a name that ends in .svg");
  }
  Lexicon lexicon(open_model(options.file));
  const auto& vectors = lexicon.vectors();
  const auto rows = rows_to_plot(lexicon, options);
  const auto name = (nn::Path(options.file) / "").parent_path().filename().string();
  auto summary = fmt::format("drew {} words in {}", rows.size(), options.out);
  const bool is_tsne = options.layout.empty()
                           ? std::ssize(rows) > most_plotted_words && vectors.dimensions() > 2
                           : options.layout == "tsne";
  Json json{{"file", options.out}, {"layout", is_tsne ? "tsne" : "pca"}};
  const models::WordVectors drawn = vectors.chosen(rows);
  models::TsneMap map =
      is_tsne ? tsne_map(drawn, options.seed) : models::TsneMap{vectors.gather(rows)};
  nn::write_file(out, is_tsne ? tsne_svg(drawn, map, "Words of " + name)
                              : embeddings_svg(vectors, rows, "Words of " + name));
  if (!is_tsne && vectors.dimensions() > 2) {
    const auto pca = models::fit_pca(map.places, vectors.dimensions());
    map.places = pca.project(map.places);
    json["variance_explained"] = pca.explained;
    summary += fmt::format("; its axes explain {} and {} of their variance",
                           percent(pca.explained[0]), percent(pca.explained[1]));
  }
  auto place = map.places.begin();
  for (Index row = 0; row < drawn.size(); ++row) {
    Json point{{"word", drawn.word(row)}, {"x", nn::shortest_double(*place++)}};
    if (is_tsne || vectors.dimensions() > 1) point["y"] = nn::shortest_double(*place++);
    if (is_tsne) point["cluster"] = map.clusters[row];
    json["points"].push_back(point);
  }
  tell({printable(summary) + "\n", json}, options, true);
}

}  // namespace cli::commands
