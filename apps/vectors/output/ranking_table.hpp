// Words with their scores, for the terminal and for files.
#pragma once

#include <functional>

#include "apps/vectors/commands.hpp"
#include "apps/vectors/output/answer.hpp"
#include "apps/vectors/output/names.hpp"
#include "models/query/questions.hpp"

namespace cli {

/// A ranking as a table under its heading, and as a JSON list of words with their `score`.
Answer ranking_answer(const models::Ranking& ranking, const std::string& heading, const char* score,
                      const Names& names, const char* key = "word");

/// What --all writes: every word's best answers.
class RankingTable {
 public:
  /// Takes the names of the last two columns. Checks the options before any input is read.
  RankingTable(const VectorsOptions& options, std::string answer, std::string score);

  /// Asks for some thousands of rows at a time, so that memory does not grow with the table.
  void write(Index words, const Names& names,
             const std::function<std::vector<models::Ranking>(models::Range rows)>& rank) const;

 private:
  const VectorsOptions& options_;
  std::string answer_;
  std::string score_;
};

}  // namespace cli
