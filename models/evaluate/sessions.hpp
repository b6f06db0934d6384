// Whether a model recommends well, on sessions or baskets that it has not seen.
//
// The query is one item. The right answer is the next item of a session, or another item of a
// basket, and an unknown item in either place is a miss.
#pragma once

#include "models/corpus/supply.hpp"
#include "models/model/trained_model.hpp"

namespace models {

/// How many items a recommendation lists.
constexpr Index recommendation_size = 10;

struct SessionScore {
  /// Of one way to rank the items.
  struct Ranking {
    std::string name;
    double hit_rate = 0;  ///< The share of queries whose answer is in the list.
    double mean_reciprocal_rank = 0;
    double catalogue_coverage = 0;  ///< The share of the model's items that are in some list.
  };

  std::vector<Ranking> rankings{};  ///< "predict" if the model can, "similar" and "popularity".
  Index queries = 0;
  double coverage = 0;  ///< The share of queries in which the model knows both items.

  nn::Json to_json() const;
};

class Sessions {
 public:
  /// Reads the supply, or the files that `source` names. They are baskets unless it has `order_by`
  /// or `keeps_row_order`. `poll` is called now and then, here and by `score`, and may throw.
  explicit Sessions(
      const CorpusOptions& source, std::vector<Phrases> phrases = {}, const Supply& supply = {},
      const std::function<void()>& poll = [] {});

  /// How to read sessions that have the form of this model's corpus.
  static CorpusOptions source_like(const TrainedModel& model);

  bool is_ordered() const { return is_ordered_; }
  SessionScore score(const TrainedModel& model) const;

 private:
  using Lists = std::vector<std::vector<Id>>;

  /// For each item, the ranked items of a list. -1 is one that no session has.
  SessionScore::Ranking judge(const Lists& lists) const;
  double coverage(const std::vector<bool>& is_known) const;

  std::function<void()> poll_;
  bool is_ordered_;
  std::vector<std::string> items_;
  Lists sessions_;  // A basket is sorted. No item follows itself.
  Index queries_ = 0;
};

}  // namespace models
