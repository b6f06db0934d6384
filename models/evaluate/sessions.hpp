// Whether a model recommends well, on sessions or baskets that it has not seen.
//
// The query is one item. The right answer is the next item of a session, or another item of a
// basket, and an unknown item in either place is a miss. Where times are tied, a score is its mean
// over all orders of the tied events.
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
  /// or `keeps_row_order`, and so is a session in which most events have one time. `poll` is called
  /// now and then, here and by `score`, and may throw.
  explicit Sessions(
      const CorpusOptions& source, std::vector<Phrases> phrases = {}, const Supply& supply = {},
      const std::function<void()>& poll = [] {});

  /// How to read sessions that have the form of this model's corpus.
  static CorpusOptions source_like(const TrainedModel& model);

  /// Whether most queries ask for the next item.
  bool is_ordered() const { return queries_ > 2 * baskets_; }
  SessionScore score(const TrainedModel& model) const;

 private:
  using Lists = std::vector<std::vector<Id>>;

  /// Each item of `asked` is a query, and each other item of `answers` is a right answer to it.
  struct Pairs {
    Range asked;  // In `events_`, where both are sorted and have each item once.
    Range answers;
    double weight;  // The share of a query that each pair has.
  };

  void add_session(std::vector<Id> session, std::vector<Index> ends);
  std::span<const Id> events(Range range) const {
    return std::span(events_).subspan(range.first, range.size());
  }
  double known_pairs(const Pairs& pairs, const std::vector<bool>& is_known) const;

  /// For each item, the ranked items of a list. -1 is one that no session has.
  SessionScore::Ranking judge(const Lists& lists) const;
  double coverage(const std::vector<bool>& is_known) const;

  std::function<void()> poll_;
  std::vector<std::string> items_;
  std::vector<Id> events_;
  std::vector<Pairs> pairs_;
  double queries_ = 0;
  double baskets_ = 0;
};

}  // namespace models
