#include "models/evaluate/sessions.hpp"

#include <nlohmann/json.hpp>

#include "models/corpus/builder.hpp"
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
    : poll_(poll), is_ordered_(source.order_by || source.keeps_row_order) {
  CorpusOptions options = source;
  options.phrases = {};
  CorpusBuilder builder(options, [&](Index /*tokens*/) { poll(); });
  builder.read(supply);
  const Scan scan = std::move(builder).finish(std::move(phrases));
  for (Id id = 0; id < scan.words.size(); ++id) items_.emplace_back(scan.words.word(id));
  std::vector<Id> session;
  scan.spool.for_each([&](const std::vector<Id>& ids) {
    for (const Id id : ids) {
      if (id >= 0) {
        session.push_back(id);
        continue;
      }
      if (!is_ordered_) std::ranges::sort(session);
      session.erase(std::ranges::unique(session).begin(), session.end());
      if (session.size() > 1) {
        queries_ += is_ordered_ ? std::ssize(session) - 1 : 1;
        sessions_.push_back(session);
      }
      session.clear();
    }
  });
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

// A basket is one query, shared among all its pairs, so that no random choice is needed.
SessionScore::Ranking Sessions::judge(const Lists& lists) const {
  SessionScore::Ranking ranking;
  for (const std::vector<Id>& session : sessions_) {
    const auto size = static_cast<double>(session.size());
    const double weight =
        (is_ordered_ ? 1 : 1 / (size * (size - 1))) / static_cast<double>(queries_);
    for (std::size_t i = 0; i < session.size() - (is_ordered_ ? 1 : 0); ++i) {
      for (int rank = 1; const Id item : lists[session[i]]) {
        if (is_ordered_ ? item == session[i + 1] : std::ranges::binary_search(session, item)) {
          ranking.hit_rate += weight;
          ranking.mean_reciprocal_rank += weight / rank;
        }
        ++rank;
      }
    }
  }
  return ranking;
}

double Sessions::coverage(const std::vector<bool>& is_known) const {
  double covered = 0;
  for (const std::vector<Id>& session : sessions_) {
    for (std::size_t i = 1; is_ordered_ && i < session.size(); ++i)
      covered += is_known[session[i - 1]] && is_known[session[i]] ? 1 : 0;
    if (is_ordered_) continue;
    const auto size = static_cast<double>(session.size());
    const auto known =
        static_cast<double>(std::ranges::count_if(session, [&](Id id) { return is_known[id]; }));
    covered += known * (known - 1) / (size * (size - 1));
  }
  return covered / static_cast<double>(queries_);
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

  SessionScore result{.queries = queries_, .coverage = coverage(is_known)};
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
