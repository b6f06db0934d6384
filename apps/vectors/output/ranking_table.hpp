// What --all writes: every word's best answers, as a table with tabs.
#pragma once

#include <functional>

#include "apps/vectors/commands.hpp"
#include "models/corpus/corpus.hpp"

namespace cli {

class RankingTable {
 public:
  /// For each word, its answers and their scores.
  using Lists = std::vector<std::vector<std::pair<std::string_view, float>>>;

  /// Takes the names of the last two columns. Checks the options before any input is read.
  RankingTable(const VectorsOptions& options, std::string answer, std::string score);

  /// Asks for some thousands of rows at a time, so that memory does not grow with the table.
  void write(const models::WordVectors& vectors,
             const std::function<Lists(models::Range rows)>& rank) const;

 private:
  const VectorsOptions& options_;
  std::string answer_;
  std::string score_;
};

}  // namespace cli
