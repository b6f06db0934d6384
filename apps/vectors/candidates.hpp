// The words that a query may be answered with.
#pragma once

#include "apps/vectors/commands.hpp"
#include "models/query/lexicon.hpp"

namespace cli {

/// All words, or those that --among and --min-count leave.
class Candidates {
 public:
  Candidates(const models::Lexicon& lexicon, const VectorsOptions& options);

  /// Each query's `count` best. Rows are the lexicon's, in the queries and in the answers.
  std::vector<std::vector<models::Neighbour>> nearest(std::vector<models::Query> queries,
                                                      nn::Index count) const;

  /// Empty if all words may answer.
  const std::vector<nn::Index>& rows() const { return rows_; }

 private:
  const models::WordVectors& all_;
  models::Combination combination_;
  std::vector<nn::Index> rows_;
  std::optional<models::WordVectors> chosen_;
};

}  // namespace cli
