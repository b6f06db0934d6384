#include "models/query/questions.hpp"

#include <map>

namespace models {
namespace {

Ranking ranking_of(const Lexicon& lexicon, std::string query, const std::vector<Neighbour>& found) {
  Ranking ranking{std::move(query), {}, lexicon.notes()};
  for (const auto [row, score] : found)
    ranking.words.emplace_back(lexicon.vectors().word(row), score);
  return ranking;
}

Ranking nearest_to_sum(const Questions& questions, const Lexicon& lexicon, const Query& terms,
                       Index count) {
  std::vector<std::string> sum;
  std::map<std::string_view, Index> times;
  for (const auto& [row, subtracted] : terms) {
    times[lexicon.vectors().word(row)] += subtracted ? -1 : 1;
    if (subtracted || !sum.empty()) sum.emplace_back(subtracted ? "-" : "+");
    sum.emplace_back(lexicon.vectors().word(row));
  }
  if (std::ranges::all_of(times, [](const auto& one) { return one.second == 0; }))
    throw nn::Error("{:.200} comes to zero, which is no nearer to one word than to another",
                    nn::join(sum, " "));
  // A sentence's own words would say nothing new.
  const std::vector<Index>& own = lexicon.notes().in_texts;
  auto found = nearest_to_each(lexicon.vectors(), {&terms, 1}, count + std::ssize(own),
                               {.combination = questions.combination, .among = questions.among})[0];
  std::erase_if(found, [&](const Neighbour& one) { return std::ranges::count(own, one.row) > 0; });
  found.resize(std::clamp<Index>(count, 0, std::ssize(found)));
  return ranking_of(lexicon, nn::join(sum, " "), found);
}

}  // namespace

Ranking Questions::similar(std::string_view query, Index count) const {
  Lexicon asked = lexicon;
  const Query terms = asked.sum(query);
  return nearest_to_sum(*this, asked, terms, count);
}

Ranking Questions::analogy(std::string_view a, std::string_view b, std::string_view c,
                           Index count) const {
  Lexicon asked = lexicon;
  const Term subtracted{asked.row(a), true};
  const Query terms{{asked.row(b)}, subtracted, {asked.row(c)}};
  return nearest_to_sum(*this, asked, terms, count);
}

Ranking Questions::similarity(std::string_view a, std::string_view b) const {
  Lexicon asked = lexicon;
  const std::vector<Index> first = asked.sentence(a);
  const std::vector<Index> second = asked.sentence(b);
  const bool are_words = first.size() == 1 && second.size() == 1;
  const Index from = are_words ? first[0] : asked.text(first);
  const Index to = are_words ? second[0] : asked.text(second);
  const WordVectors& vectors = asked.vectors();
  return ranking_of(asked, std::string(vectors.word(from)),
                    {{to, cosine(vectors.row(from), vectors.row(to))}});
}

Ranking Questions::odd_one_out(const std::vector<std::string>& words) const {
  Lexicon asked = lexicon;
  std::vector<Index> rows;
  for (const std::string& word : words) rows.push_back(asked.row(word));
  return ranking_of(asked, "", rank_by_fit(asked.vectors(), rows));
}

std::vector<Ranking> Questions::similar_to_each(Range rows, Index count) const {
  std::vector<Query> queries;
  for (Index row = rows.first; row < rows.last; ++row) queries.push_back({{row}});
  std::vector<Ranking> rankings;
  for (const auto& found : nearest_to_each(lexicon.vectors(), queries, count,
                                           {.combination = combination, .among = among}))
    rankings.push_back(
        ranking_of(lexicon, std::string(lexicon.vectors().word(rows.first++)), found));
  return rankings;
}

}  // namespace models
