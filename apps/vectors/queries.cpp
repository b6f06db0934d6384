#include <unistd.h>

#include <limits>
#include <sstream>

#include "apps/common/terminal.hpp"
#include "apps/vectors/answer.hpp"
#include "apps/vectors/commands.hpp"
#include "apps/vectors/notices.hpp"
#include "models/vectors/lexicon.hpp"
#include "models/vectors/text_rows.hpp"

namespace cli::commands {
namespace {
using models::Lexicon;
using nn::Index;
using Words = std::vector<std::string>;

// A kind of query: how many words it takes, and how to answer them.
struct Query {
  std::size_t least;
  std::size_t most;
  const char* usage;
  Answer (*answer)(const Lexicon&, const Words&, const VectorsOptions&);

  bool takes(const Words& words) const { return words.size() >= least && words.size() <= most; }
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

bool read_query(std::string& line) {
  constexpr std::size_t longest = 16 << 20;
  line.clear();
  for (int byte = 0; (byte = std::getchar()) != '\n'; line += static_cast<char>(byte)) {
    if (byte == EOF) return !line.empty();
    if (line.size() == longest) throw nn::Error("a query is longer than {} MiB", longest >> 20);
  }
  return true;
}

// A query that fails does not end the rest. In JSON it still gets its line.
void answer_lines(const Query& query, const Lexicon& lexicon, const VectorsOptions& options) {
  const bool typed = isatty(STDIN_FILENO) != 0;
  if (typed) notice(fmt::format("type {} on each line; Ctrl-D ends", query.usage));
  const auto prompt = [&] { return !typed || std::fputs("> ", stderr) >= 0; };
  Index failures = 0;
  Index asked = 0;
  for (std::string line; prompt() && read_query(line);) {
    if (line.starts_with("\uFEFF")) line.erase(0, 3);
    auto words = words_of(line);
    if (words.empty()) continue;
    if (query.most == 1) words = {nn::join(words, " ")};
    Answer answer;
    try {
      if (!query.takes(words)) throw nn::Error("expected {}, not \"{:.100}\"", query.usage, line);
      answer = query.answer(lexicon, words, options);
      if (asked > failures && !typed && query.most != 2) answer.text.insert(0, 1, '\n');
    } catch (const nn::Error& error) {
      ++failures;
      notice(error.what());
      answer.json = {{"query", nn::join(words, " ")}, {"error", error.what()}};
    }
    ++asked;
    answer.print(options.json);
  }
  if (typed) std::fputs("\n", stderr);
  if (failures > 0 && !typed) throw nn::Error("{} of {} queries failed", failures, asked);
}

void ask(const Query& query, const std::vector<Words>& given, const VectorsOptions& options) {
  if (options.words.empty()) {
    if (options.file == "-") throw UsageError("standard input cannot hold vectors and queries too");
    return answer_lines(query, Lexicon(open_vectors(options.file)), options);
  }
  if (!query.takes(given.front())) throw UsageError(fmt::format("give {}", query.usage));
  const Lexicon lexicon(open_vectors(options.file));
  Answer all;
  for (const auto& words : given) {
    const auto answer = query.answer(lexicon, words, options);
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
Answer neighbours(const models::WordVectors& vectors, const std::vector<models::Term>& terms,
                  const VectorsOptions& options) {
  Words sum;
  for (const auto& [row, subtracted] : terms) {
    if (subtracted || !sum.empty()) sum.emplace_back(subtracted ? "-" : "+");
    sum.emplace_back(vectors.word(row));
  }
  const auto heading = nn::join(sum, " ");
  const auto how = options.multiply ? models::Combination::multiply : models::Combination::add;
  const auto list = listing(vectors, nearest(vectors, terms, options.top, how));
  return {printable(heading) + "\n" + list.text, {{"query", heading}, {"neighbours", list.json}}};
}

Answer answer_similar(const Lexicon& lexicon, const Words& words, const VectorsOptions& options) {
  return neighbours(lexicon.vectors(), lexicon.sum(words[0]), options);
}

Answer answer_analogy(const Lexicon& lexicon, const Words& words, const VectorsOptions& options) {
  const Index a = lexicon.row(words[0]);
  return neighbours(lexicon.vectors(),
                    {{lexicon.row(words[1])}, {a, true}, {lexicon.row(words[2])}}, options);
}

Answer answer_similarity(const Lexicon& lexicon, const Words& words, const VectorsOptions&) {
  Words unknown;
  const auto a = lexicon.sentence(words[0], unknown);
  const auto b = lexicon.sentence(words[1], unknown);
  if (!unknown.empty()) notice("left out the unknown words " + nn::join(unknown));
  const float value = models::similarity(lexicon.vectors(), a, b);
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

Answer answer_odd_one_out(const Lexicon& lexicon, const Words& words, const VectorsOptions&) {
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
  std::vector<Words> given;
  for (const auto& word : options.words) given.push_back({word});
  if (std::ranges::any_of(options.words, models::is_sign)) given = {{nn::join(options.words, " ")}};
  ask({1, 1, "a word or a sum of words", answer_similar}, given, options);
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
