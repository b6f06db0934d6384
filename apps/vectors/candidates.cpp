#include "apps/vectors/candidates.hpp"

#include <algorithm>
#include <numeric>

#include "apps/vectors/output/notices.hpp"
#include "nn/base/error.hpp"

namespace cli {
using nn::Index;

Candidates::Candidates(const models::Lexicon& lexicon, const VectorsOptions& options)
    : all_(lexicon.vectors()),
      combination_(options.multiply ? models::Combination::multiply : models::Combination::add) {
  if (options.word_list.empty() && options.min_count == 0) return;
  if (options.word_list.empty()) {
    rows_.resize(all_.size());
    std::iota(rows_.begin(), rows_.end(), 0);
  } else {
    rows_ = listed_rows(lexicon, options.word_list, false);
    std::ranges::sort(rows_);
  }
  const auto counts = all_.vocabulary().counts();
  if (options.min_count > 0 && std::ranges::max(counts) == 0)
    throw nn::Error(
        "{} has no counts for --min-count; give an output folder of train, or use --among",
        options.file);
  std::erase_if(rows_, [&](Index row) { return counts[row] < options.min_count; });
  if (rows_.empty())
    throw nn::Error("--min-count {} leaves no word to answer with", options.min_count);
  chosen_ = all_.chosen(rows_);
}

std::vector<std::vector<models::Neighbour>> Candidates::nearest(std::vector<models::Query> queries,
                                                                Index count) const {
  if (!chosen_) return nearest_to_each(all_, queries, count, {combination_});
  models::WordVectors chosen = *chosen_;
  for (models::Query& query : queries) {
    for (models::Term& term : query) {
      const auto place = std::ranges::lower_bound(rows_, term.row);
      const bool is_chosen = place != rows_.end() && *place == term.row;
      term.row =
          is_chosen ? place - rows_.begin() : chosen.add_guest("", all_.gather({&term.row, 1}));
    }
  }
  auto lists = nearest_to_each(chosen, queries, count, {combination_});
  for (auto& list : lists) {
    for (models::Neighbour& neighbour : list) neighbour.row = rows_[neighbour.row];
  }
  return lists;
}

}  // namespace cli
