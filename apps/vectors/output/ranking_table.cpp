#include "apps/vectors/output/ranking_table.hpp"

#include "apps/common/progress_line.hpp"
#include "apps/vectors/output/destination.hpp"
#include "models/formats/writers.hpp"

namespace cli {

Answer ranking_answer(const models::Ranking& ranking, const std::string& heading, const char* score,
                      const Names& names, const char* key) {
  Table table;
  auto json = nn::Json::array();
  for (const auto& [word, value] : ranking.words) {
    table.push_back({"", word, four_places(value)});
    json.push_back({{key, word}, {score, nn::shortest_double(value)}});
    if (!names.are_given()) continue;
    table.back().push_back(names.of(word));
    json.back()["name"] = names.of(word);
  }
  const std::string name = names.of(heading);
  return {printable(name.empty() ? heading : heading + "  " + name) + "\n" + aligned(table, "llrl"),
          json};
}

RankingTable::RankingTable(const VectorsOptions& options, std::string answer, std::string score)
    : options_(options), answer_(std::move(answer)), score_(std::move(score)) {
  if (!options.words.empty()) throw UsageError("give words or --all, not both");
  if (options.out.empty())
    throw UsageError("--all needs --out FILE, or --out - for standard output");
  refuse_to_replace(output_path(options.out), {options.file, options.word_list, options.names},
                    options.overwrite);
}

void RankingTable::write(
    Index words, const Names& names,
    const std::function<std::vector<models::Ranking>(models::Range rows)>& rank) const {
  const char separator = nn::Path(options_.out).extension() == ".csv" ? ',' : '\t';
  nn::OutputFile file(output_path(options_.out));
  const auto line_end = [&](const std::string& first, const std::string& second) {
    if (!names.are_given()) return std::string("\n");
    return fmt::format("{0}{1}{0}{2}\n", separator, models::table_cell(first, separator),
                       models::table_cell(second, separator));
  };
  file.write(fmt::format("word{0}rank{0}{1}{0}{2}", separator, answer_, score_) +
             line_end("word_name", answer_ + "_name"));
  ProgressLine progress;
  nn::Index written = 0;
  const nn::Index batch = std::clamp<nn::Index>(1'000'000 / options_.top, 1, 4096);
  for (nn::Index row = 0; row < words; row += batch) {
    for (const auto& [query, list, notes] : rank({row, std::min(row + batch, words)})) {
      const std::string word = models::table_cell(query, separator);
      for (nn::Index place = 1; const auto& [other, score] : list)
        file.write(fmt::format("{1}{0}{2}{0}{3}{0}{4:.6f}{5}", separator, word, place++,
                               models::table_cell(other, separator), score,
                               line_end(names.of(query), names.of(other))));
      written += std::ssize(list);
    }
    if (progress.is_due())
      progress.show(progress.bar(static_cast<double>(row) / static_cast<double>(words)));
  }
  file.commit();
  progress.clear();
  tell({text_line("wrote {} {}s of {} words to {}", nn::with_commas(written), answer_,
                  nn::with_commas(words), options_.out),
        {{"file", options_.out}, {"words", words}, {"rows", written}}},
       options_, true);
}

}  // namespace cli
