#include <limits>
#include <sstream>

#include "apps/common/terminal.hpp"
#include "apps/vectors/input.hpp"
#include "apps/vectors/output/answer.hpp"
#include "apps/vectors/output/ranking_table.hpp"
#include "models/formats/text_rows.hpp"

namespace cli::commands {
namespace {
using models::Questions;
using models::Ranking;
using Words = std::vector<std::string>;

Questions open_questions(const VectorsOptions& options) {
  Questions questions(open_model(options.file));
  if (options.multiply) questions.combination = models::Combination::multiply;
  questions.among = allowed_answers(questions.lexicon, options);
  return questions;
}

// A kind of query: how many words it takes, how to answer them, and how to show that.
struct Query {
  std::size_t least;
  std::size_t most;
  const char* usage;
  std::function<Ranking(const Questions&, const Words&)> ask;
  Answer (*show)(const Ranking&, const Words&, const Names&);

  bool takes(const Words& words) const { return words.size() >= least && words.size() <= most; }

  Answer answer(const Questions& questions, const Words& words, const Names& names) const {
    const Ranking ranking = ask(questions, words);
    tell_notes(ranking.notes);
    Answer result = show(ranking, words, names);
    if (!ranking.notes.built.empty()) result.json["built"] = ranking.notes.built;
    if (!ranking.notes.unknown.empty()) result.json["unknown"] = ranking.notes.unknown;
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
    const Questions questions = open_questions(options);
    const Names names(options, questions.lexicon);
    return answer_lines(options, query.usage, [&](const std::string& line) {
      const Words words = query.most == 1 ? Words{line} : words_of(line);
      if (!query.takes(words)) throw nn::Error("expected {}, not \"{:.100}\"", query.usage, line);
      return query.answer(questions, words, names);
    });
  }
  if (!query.takes(given.front())) throw UsageError(fmt::format("give {}", query.usage));
  const Questions questions = open_questions(options);
  const Names names(options, questions.lexicon);
  Answer all;
  for (const auto& words : given) {
    const auto answer = query.answer(questions, words, names);
    all.text += (all.text.empty() ? "" : "\n") + answer.text;
    all.json.push_back(answer.json);
  }
  if (given.size() == 1) all.json = nn::Json(all.json.front());
  all.print(options.json);
}

// Each shows what was looked up, which may not be what was typed.
Answer show_neighbours(const Ranking& ranking, const Words& /*words*/, const Names& names) {
  const Answer list = ranking_answer(ranking, ranking.query, "similarity", names);
  return {list.text, {{"query", ranking.query}, {"neighbours", list.json}}};
}

Answer show_similarity(const Ranking& ranking, const Words& words, const Names& /*names*/) {
  const auto& [other, value] = ranking.words[0];
  return {aligned({{ranking.query, other, four_places(value)}}),
          {{"a", words[0]},
           {"b", words[1]},
           {"similarity", nn::shortest_double(value)},
           {"looked_up", {ranking.query, other}},
           {"unknown", ranking.notes.unknown}}};
}

Answer show_odd_one_out(const Ranking& ranking, const Words& /*words*/, const Names& names) {
  const std::string& odd = ranking.words[0].first;
  const Answer list = ranking_answer(ranking, odd + " is the odd one out", "similarity", names);
  return {list.text, {{"odd_one_out", odd}, {"words", list.json}}};
}

}  // namespace

void similar(const VectorsOptions& options) {
  if (options.all) {
    const RankingTable table(options, "neighbour", "similarity");
    const Questions questions = open_questions(options);
    return table.write(
        questions.lexicon.vectors().size(), Names(options, questions.lexicon),
        [&](models::Range rows) { return questions.similar_to_each(rows, options.top); });
  }
  std::vector<Words> given;
  for (const auto& word : options.words) given.push_back({word});
  if (std::ranges::any_of(options.words, models::is_sign)) given = {{nn::join(options.words, " ")}};
  const auto find = [&](const Questions& model, const Words& words) {
    return model.similar(words[0], options.top);
  };
  ask({1, 1, "a word, a sum of words or a sentence", find, show_neighbours}, given, options);
}

void analogy(const VectorsOptions& options) {
  const auto find = [&](const Questions& model, const Words& words) {
    return model.analogy(words[0], words[1], words[2], options.top);
  };
  ask({3, 3, "three words", find, show_neighbours}, {options.words}, options);
}

void similarity(const VectorsOptions& options) {
  const char* usage = options.words.empty() ? "two words, or two sentences with a tab between them"
                                            : "two words or two quoted sentences";
  const auto find = [](const Questions& model, const Words& words) {
    return model.similarity(words[0], words[1]);
  };
  ask({2, 2, usage, find, show_similarity}, {options.words}, options);
}

void odd_one_out(const VectorsOptions& options) {
  ask({3, std::numeric_limits<std::size_t>::max(), "three or more words", &Questions::odd_one_out,
       show_odd_one_out},
      {options.words}, options);
}

}  // namespace cli::commands
