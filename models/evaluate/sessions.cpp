#include "models/evaluate/sessions.hpp"

#include <nlohmann/json.hpp>

#include "models/corpus/builder.hpp"
#include "models/corpus/event_log.hpp"
#include "models/query/predictor.hpp"

namespace models {
namespace {

// For each of some rows of the vectors, the rows that are recommended.
using RowLists = std::vector<std::vector<Index>>;

RowLists by_prediction(const Predictor& predictor, std::span<const Index> rows) {
  RowLists lists;
  for (const Ranking& found : predictor.predict_for_each(rows, recommendation_size + 1)) {
    auto& list = lists.emplace_back();
    for (const auto& [item, probability] : found.words)
      list.push_back(*predictor.lexicon().vectors().find(item));
  }
  return lists;
}

RowLists by_cosine(const WordVectors& vectors, std::span<const Index> rows) {
  std::vector<Query> queries;
  for (const Index row : rows) queries.push_back({{row}});
  RowLists lists;
  for (const auto& found : nearest_to_each(vectors, queries, recommendation_size)) {
    auto& list = lists.emplace_back();
    for (const Neighbour& one : found) list.push_back(one.row);
  }
  return lists;
}

}  // namespace

nn::Json SessionScore::to_json() const {
  nn::Json json{{"queries", queries}, {"coverage", coverage}};
  for (const auto& [name, hit_rate, mrr, catalogue] : rankings)
    json[name] = {{"hit_rate", hit_rate}, {"mrr", mrr}, {"catalogue_coverage", catalogue}};
  return json;
}

Sessions::Sessions(const CorpusOptions& source, std::vector<Phrases> phrases, const Supply& supply,
                   const std::function<void()>& poll)
    : poll_(poll) {
  CorpusOptions options = source;
  options.phrases = {};
  options.marks_times = source.order_by.has_value();
  CorpusBuilder builder(options, [&](Index /*tokens*/) { poll(); });
  builder.read(supply);
  const Scan scan = std::move(builder).finish(std::move(phrases));
  for (Id id = 0; id < scan.words.size(); ++id) items_.emplace_back(scan.words.word(id));
  std::vector<Id> session;
  std::vector<Index> ends;
  scan.spool.for_each([&](const std::vector<Id>& ids) {
    for (const Id id : ids) {
      if (id >= 0) session.push_back(id);
      const bool is_own_time = source.keeps_row_order && !options.marks_times;
      if (is_own_time ? id >= 0 : id < 0) ends.push_back(std::ssize(session));
      if (id < 0 && (id != Corpus::sentence_end || !options.marks_times))
        add_session(std::exchange(session, {}), std::exchange(ends, {}));
    }
  });
  const std::vector<bool> all(items_.size(), true);
  for (const Pairs& pairs : pairs_) queries_ += known_pairs(pairs, all);
  if (queries_ == 0)
    throw nn::Error(
        "no session has two different items{}{:.300}; is it in the form of the model's corpus?",
        source.paths().empty() ? "" : " in ", nn::join(source.paths()));
}

CorpusOptions Sessions::source_like(const TrainedModel& model) {
  CorpusOptions source{.tokenizer = {.kind = TokenizerKind::whitespace}, .keeps_row_order = true};
  if (model.network) source = model.network->source();
  source.skip_characters = 0;
  if (model.pipeline) {
    source.tokenizer = model.pipeline->tokenizer;
    source.stop_words = model.pipeline->stop_words;
  }
  return source;
}

// A basket is one query, shared among all its pairs. Of n events with one time, each follows each
// other in 1 / n of their orders, and is the last, or the first, in as many.
void Sessions::add_session(std::vector<Id> session, std::vector<Index> ends) {
  const bool is_one_query = !session.empty() && is_basket(ends);
  if (is_one_query) ends = {ends.back()};
  Range before{0, 0};
  for (Index start = 0; const Index end : ends) {
    const auto tied = std::span(session).subspan(start, end - start);
    start = end;
    std::ranges::sort(tied);
    const Index first = std::ssize(events_);
    std::ranges::unique_copy(tied, std::back_inserter(events_));
    const Range now{first, std::ssize(events_)};
    const auto size = static_cast<double>(now.size());
    if (size > 1) pairs_.push_back({now, now, 1 / size / (is_one_query ? size - 1 : 1)});
    if (size > 1 && is_one_query) ++baskets_;
    if (before.size() > 0)
      pairs_.push_back({before, now, 1 / size / static_cast<double>(before.size())});
    before = now;
  }
}

// Their weight. An item that follows itself is no pair.
double Sessions::known_pairs(const Pairs& pairs, const std::vector<bool>& is_known) const {
  const auto answers = events(pairs.answers);
  const Index known_answers = std::ranges::count_if(answers, [&](Id id) { return is_known[id]; });
  Index count = 0;
  for (const Id id : events(pairs.asked))
    count += is_known[id] ? known_answers - (std::ranges::binary_search(answers, id) ? 1 : 0) : 0;
  return pairs.weight * static_cast<double>(count);
}

SessionScore::Ranking Sessions::judge(const Lists& lists) const {
  SessionScore::Ranking ranking;
  for (const auto& [asked, answers, weight] : pairs_) {
    for (const Id query : events(asked)) {
      for (int rank = 1; const Id item : lists[query]) {
        if (std::ranges::binary_search(events(answers), item)) {
          ranking.hit_rate += weight / queries_;
          ranking.mean_reciprocal_rank += weight / queries_ / rank;
        }
        ++rank;
      }
    }
  }
  return ranking;
}

double Sessions::coverage(const std::vector<bool>& is_known) const {
  double covered = 0;
  for (const Pairs& pairs : pairs_) covered += known_pairs(pairs, is_known);
  return covered / queries_;
}

SessionScore Sessions::score(const TrainedModel& model) const {
  const WordVectors& vectors = model.vectors;
  const Lexicon lexicon(model);
  std::vector<Index> rows;  // Of the known items.
  std::vector<bool> is_known;
  std::vector<Id> item_of_row(vectors.size(), -1);
  for (const std::string& item : items_) {
    const auto row = model.pipeline ? lexicon.find_spelled(item) : lexicon.find(item);
    // Other people's vectors match in any case, and two items must not share a row.
    const bool is_own = row && item_of_row[*row] < 0;
    if (is_own) item_of_row[rows.emplace_back(*row)] = static_cast<Id>(is_known.size());
    is_known.push_back(is_own);
  }

  SessionScore result{.queries = std::llround(queries_), .coverage = coverage(is_known)};
  const auto add = [&](const char* name, const RowLists& found,
                       const std::vector<Index>& for_unknown) {
    Lists lists(items_.size());
    std::set<Index> listed;
    auto next = found.begin();
    for (Id item = 0; item < std::ssize(items_); ++item) {
      for (const Index row : is_known[item] ? *next++ : for_unknown) {
        if (item_of_row[row] == item || std::ssize(lists[item]) == recommendation_size) continue;
        lists[item].push_back(item_of_row[row]);
        listed.insert(row);
      }
    }
    SessionScore::Ranking& ranking = result.rankings.emplace_back(judge(lists));
    ranking.name = name;
    ranking.catalogue_coverage =
        static_cast<double>(listed.size()) / static_cast<double>(vectors.size());
  };
  const auto in_batches = [&](const std::function<RowLists(std::span<const Index>)>& recommend) {
    RowLists all;
    for (std::size_t first = 0; first < rows.size(); first += 512) {
      poll_();
      std::ranges::move(recommend(std::span(rows).subspan(
                            first, std::min<std::size_t>(512, rows.size() - first))),
                        std::back_inserter(all));
    }
    return all;
  };
  if (model.can_predict() && model.network->type()->shortest_prompt <= 1) {
    Predictor predictor(model);
    predictor.answer_among(frequent_words(vectors.vocabulary(), vectors.size()));
    add("predict", in_batches([&](auto some) { return by_prediction(predictor, some); }), {});
  }
  add("similar", in_batches([&](auto some) { return by_cosine(vectors, some); }), {});
  // Best sellers need no query, so they also answer an unknown one.
  const std::vector<Index> popular = frequent_words(vectors.vocabulary(), recommendation_size + 1);
  add("popularity", RowLists(rows.size(), popular), popular);
  return result;
}

}  // namespace models
