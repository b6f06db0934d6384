#include "apps/vectors/output/ranking_table.hpp"

#include <algorithm>

#include "apps/common/progress_line.hpp"
#include "apps/common/terminal.hpp"
#include "apps/vectors/output/destination.hpp"
#include "models/formats/writers.hpp"

namespace cli {

RankingTable::RankingTable(const VectorsOptions& options, std::string answer, std::string score)
    : options_(options), answer_(std::move(answer)), score_(std::move(score)) {
  if (!options.words.empty()) throw UsageError("give words or --all, not both");
  if (options.out.empty())
    throw UsageError("--all needs --out FILE, or --out - for standard output");
  refuse_to_replace(output_path(options.out), {options.file, options.word_list}, options.overwrite);
}

void RankingTable::write(const models::WordVectors& vectors,
                         const std::function<Lists(models::Range rows)>& rank) const {
  const char separator = nn::Path(options_.out).extension() == ".csv" ? ',' : '\t';
  nn::OutputFile file(output_path(options_.out));
  file.write(fmt::format("word{0}rank{0}{1}{0}{2}\n", separator, answer_, score_));
  ProgressLine progress;
  nn::Index written = 0;
  const nn::Index batch = std::clamp<nn::Index>(1'000'000 / options_.top, 1, 4096);
  for (nn::Index row = 0; row < vectors.size();) {
    for (const auto& list : rank({row, std::min(row + batch, vectors.size())})) {
      const std::string word = models::table_cell(vectors.word(row++), separator);
      for (nn::Index place = 1; const auto& [other, score] : list)
        file.write(fmt::format("{1}{0}{2}{0}{3}{0}{4:.6f}\n", separator, word, place++,
                               models::table_cell(other, separator), score));
      written += std::ssize(list);
    }
    if (progress.is_due())
      progress.show(progress.bar(static_cast<double>(row) / static_cast<double>(vectors.size())));
  }
  file.commit();
  progress.clear();
  tell({printable(fmt::format("wrote {} {}s of {} words to {}", nn::with_commas(written), answer_,
                              nn::with_commas(vectors.size()), options_.out)) +
            "\n",
        {{"file", options_.out}, {"words", vectors.size()}, {"rows", written}}},
       options_, true);
}

}  // namespace cli
