#include <limits>
#include <sstream>

#include "apps/common/terminal.hpp"
#include "apps/vectors/candidates.hpp"
#include "apps/vectors/output/answer.hpp"
#include "apps/vectors/output/notices.hpp"
#include "apps/vectors/output/ranking_table.hpp"
#include "apps/vectors/query_lines.hpp"
#include "models/formats/text_rows.hpp"
#include "models/query/lexicon.hpp"

namespace cli::commands {
namespace {
using models::Lexicon;
using nn::Index;
using Words = std::vector<std::string>;

// What queries are answered from.
struct Source {
  explicit Source(const VectorsOptions& options)
      : lexicon(open_vectors(options.file)), candidates(lexicon, options), top(options.top) {}

  Lexicon lexicon;
  Candidates candidates;
  Index top;
};

// A kind of query: how many words it takes, and how to answer them.
struct Query {
  std::size_t least;
  std::size_t most;
  const char* usage;
  Answer (*work)(const Source&, const Words&);

  bool takes(const Words& words) const { return words.size() >= least && words.size() <= most; }

  Answer answer(const Source& source, const Words& words) const {
    source.lexicon.forget();
    Answer result = work(source, words);
    tell_guests(source.lexicon);
    const auto& notes = source.lexicon.notes();
    if (!notes.built.empty()) result.json["built"] = notes.built;
    if (!notes.unknown.empty()) result.json["unknown"] = notes.unknown;
    return result;
  }
};

// Tabs separate phrases and sentences; on a line without any, spaces separate words.
Words words_of(const std::string& line) {
  Words words;
  std::istringstream cells(line);
  for (std::string cell; std::getline(cells, cell, '\t');) {
    const auto fields = models::split_fields(cell);
    if (!fields.empty()) words.emplace_back(fields.front().begin(), fields.back().end());
  }
  if (words.size() != 1) return words;
  const auto fields = models::split_fields(line);
  return {fields.begin(), fields.end()};
}

void ask(const Query& query, const std::vector<Words>& given, const VectorsOptions& options) {
  if (options.words.empty()) {
    check_input_is_free(options);
    const Source source(options);
    return answer_lines(options, query.usage, [&](const std::string& line) {
      const Words words = query.most == 1 ? Words{line} : words_of(line);
      if (!query.takes(words)) throw nn::Error("expected {}, not \"{:.100}\"", query.usage, line);
      return query.answer(source, words);
    });
  }
  if (!query.takes(given.front())) throw UsageError(fmt::format("give {}", query.usage));
  const Source source(options);
  Answer all;
  for (const auto& words : given) {
    const auto answer = query.answer(source, words);
    all.text += (all.text.empty() ? "" : "\n") + answer.text;
    all.json.push_back(answer.json);
  }
  if (given.size() == 1) all.json = nn::Json(all.json.front());
  all.print(options.json);
}

Answer listing(const models::WordVectors& vectors, const std::vector<models::Neighbour>& words) {
  Table table;
  auto json = nn::Json::array();
  for (const auto& [row, value] : words) {
    table.push_back({"", std::string(vectors.word(row)), four_places(value)});
    json.push_back({{"word", vectors.word(row)}, {"similarity", nn::shortest_double(value)}});
  }
  return {aligned(table, "llr"), json};
}

// The heading shows how the query was understood.
Answer neighbours(const Source& source, const std::vector<models::Term>& terms) {
  const models::WordVectors& vectors = source.lexicon.vectors();
  Words sum;
  for (const auto& [row, subtracted] : terms) {
    if (subtracted || !sum.empty()) sum.emplace_back(subtracted ? "-" : "+");
    sum.emplace_back(vectors.word(row));
  }
  const auto heading = nn::join(sum, " ");
  // A sentence's own words would say nothing new.
  const std::vector<Index>& own = source.lexicon.notes().in_texts;
  auto found = source.candidates.nearest({terms}, source.top + std::ssize(own))[0];
  std::erase_if(found, [&](const auto& one) { return std::ranges::count(own, one.row) > 0; });
  found.resize(std::min(std::ssize(found), source.top));
  const auto list = listing(vectors, found);
  return {printable(heading) + "\n" + list.text, {{"query", heading}, {"neighbours", list.json}}};
}

void similar_to_all(const VectorsOptions& options) {
  const RankingTable table(options, "neighbour", "similarity");
  const Source source(options);
  const models::WordVectors& vectors = source.lexicon.vectors();
  table.write(vectors, [&](models::Range rows) {
    std::vector<models::Query> queries;
    for (Index row = rows.first; row < rows.last; ++row) queries.push_back({{row}});
    RankingTable::Lists lists;
    for (const auto& found : source.candidates.nearest(std::move(queries), options.top)) {
      auto& list = lists.emplace_back();
      for (const auto [row, similarity] : found) list.emplace_back(vectors.word(row), similarity);
    }
    return lists;
  });
}

Answer answer_similar(const Source& source, const Words& words) {
  return neighbours(source, source.lexicon.sum(words[0]));
}

Answer answer_analogy(const Source& source, const Words& words) {
  const Lexicon& lexicon = source.lexicon;
  const Index a = lexicon.row(words[0]);
  return neighbours(source, {{lexicon.row(words[1])}, {a, true}, {lexicon.row(words[2])}});
}

Answer answer_similarity(const Source& source, const Words& words) {
  const Lexicon& lexicon = source.lexicon;
  Words unknown;
  const auto a = lexicon.sentence(words[0], unknown);
  const auto b = lexicon.sentence(words[1], unknown);
  if (!unknown.empty()) notice("left out the unknown words " + nn::join(unknown));
  const bool are_words = a.size() == 1 && b.size() == 1;
  const std::array both{are_words ? a[0] : lexicon.text(a), are_words ? b[0] : lexicon.text(b)};
  const float value =
      models::cosine(lexicon.vectors().row(both[0]), lexicon.vectors().row(both[1]));
  // What is shown is what was looked up, which may not be what was typed.
  const auto found = [&](const std::vector<Index>& rows) {
    Words spelled;
    for (const Index row : rows) spelled.emplace_back(lexicon.vectors().word(row));
    return nn::join(spelled, " ");
  };
  return {aligned({{found(a), found(b), four_places(value)}}),
          {{"a", words[0]},
           {"b", words[1]},
           {"similarity", nn::shortest_double(value)},
           {"looked_up", {found(a), found(b)}},
           {"unknown", unknown}}};
}

Answer answer_odd_one_out(const Source& source, const Words& words) {
  const Lexicon& lexicon = source.lexicon;
  std::vector<Index> rows;
  for (const auto& word : words) rows.push_back(lexicon.row(word));
  const auto ranked = rank_by_fit(lexicon.vectors(), rows);
  const auto odd = lexicon.vectors().word(ranked.front().row);
  const auto list = listing(lexicon.vectors(), ranked);
  return {printable(odd) + " is the odd one out\n" + list.text,
          {{"odd_one_out", odd}, {"words", list.json}}};
}

}  // namespace

void similar(const VectorsOptions& options) {
  if (options.all) return similar_to_all(options);
  std::vector<Words> given;
  for (const auto& word : options.words) given.push_back({word});
  if (std::ranges::any_of(options.words, models::is_sign)) given = {{nn::join(options.words, " ")}};
  ask({1, 1, "a word, a sum of words or a sentence", answer_similar}, given, options);
}

void analogy(const VectorsOptions& options) {
  ask({3, 3, "three words", answer_analogy}, {options.words}, options);
}

void similarity(const VectorsOptions& options) {
  const char* usage = options.words.empty() ? "two words, or two sentences with a tab between them"
                                            : "two words or two quoted sentences";
  ask({2, 2, usage, answer_similarity}, {options.words}, options);
}

void odd_one_out(const VectorsOptions& options) {
  ask({3, std::numeric_limits<std::size_t>::max(), "three or more words", answer_odd_one_out},
      {options.words}, options);
}

}  // namespace cli::commands
