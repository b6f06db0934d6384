// The commands that ask a model's network, and not only its vectors.
#include "apps/common/terminal.hpp"
#include "apps/vectors/candidates.hpp"
#include "apps/vectors/output/notices.hpp"
#include "apps/vectors/output/ranking_table.hpp"
#include "apps/vectors/query_lines.hpp"
#include "models/query/predictor.hpp"

namespace cli::commands {
namespace {

using models::Predictor;

Predictor open_predictor(const VectorsOptions& options) {
  Predictor model(options.file);
  if (!model.caveat().empty()) notice("in this model " + model.caveat());
  const Candidates candidates(model.lexicon(), options);
  if (!candidates.rows().empty()) model.answer_among(candidates.rows());
  return model;
}

std::vector<nn::Id> read_prompt(const Predictor& model, const std::vector<std::string>& parts,
                                std::vector<std::string>& unknown) {
  auto ids = model.read(parts, unknown);
  if (unknown.empty()) return ids;
  notice((model.predicts_next() ? fmt::format("read as {}: ", models::unknown_word)
                                : "left out, as unknown: ") +
         nn::join(unknown));
  return ids;
}

std::vector<std::string> spell_out(const Predictor& model, const std::vector<nn::Id>& ids) {
  std::vector<std::string> words;
  words.reserve(ids.size());
  for (const nn::Id id : ids) words.emplace_back(model.vocabulary().word(id));
  return words;
}

Answer answer_predict(const Predictor& model, const std::vector<std::string>& parts,
                      nn::Index top) {
  std::vector<std::string> unknown;
  const auto prompt = read_prompt(model, parts, unknown);
  const auto lists = model.likeliest({&prompt, 1}, top);
  Table table;
  auto predictions = nn::Json::array();
  for (const auto [id, probability] : lists[0]) {
    const std::string word(model.vocabulary().word(id));
    table.push_back({"", word, four_places(probability)});
    predictions.push_back({{"word", word}, {"probability", nn::shortest_double(probability)}});
  }
  // The heading shows how the prompt was understood.
  const char* const between = model.lexicon().has_items() ? ", " : " ";
  Answer answer{
      printable(nn::join(spell_out(model, prompt), between)) + "\n" + aligned(table, "llr"),
      {{"query", nn::join(parts, between)}, {"predictions", predictions}}};
  if (!unknown.empty()) answer.json["unknown"] = unknown;
  return answer;
}

void predict_for_all(const VectorsOptions& options) {
  const RankingTable table(options, "prediction", "probability");
  const Predictor model = open_predictor(options);
  const models::WordVectors& vectors = model.lexicon().vectors();
  table.write(vectors, [&](models::Range rows) {
    std::vector<std::vector<nn::Id>> queries;
    for (nn::Index row = rows.first; row < rows.last; ++row)
      queries.push_back({model.vocabulary().find(vectors.word(row)).value()});
    RankingTable::Lists lists;
    for (const auto& found : model.likeliest(queries, options.top)) {
      auto& list = lists.emplace_back();
      for (const auto [id, probability] : found)
        list.emplace_back(model.vocabulary().word(id), probability);
    }
    return lists;
  });
}

}  // namespace

void predict(const VectorsOptions& options) {
  if (options.all) return predict_for_all(options);
  if (options.words.empty()) check_input_is_free(options);
  const Predictor model = open_predictor(options);
  if (!options.words.empty())
    return answer_predict(model, options.words, options.top).print(options.json);
  answer_lines(options, model.lexicon().has_items() ? "items with tabs between them" : "some words",
               [&](const std::string& line) { return answer_predict(model, {line}, options.top); });
}

void generate(const VectorsOptions& options) {
  const Predictor model = open_predictor(options);
  const std::string query = nn::join(options.words, " ");
  std::vector<std::string> unknown;
  const auto prompt =
      model.predicts_next() ? read_prompt(model, options.words, unknown) : std::vector<nn::Id>();
  const auto words = spell_out(
      model, model.generate(prompt, options.length, nn::Random(options.seed), options.temperature));
  const std::string text = query + (query.empty() ? "" : " ") + nn::join(words, " ");
  Answer{printable(text) + "\n", {{"query", query}, {"words", words}, {"text", text}}}.print(
      options.json);
}

}  // namespace cli::commands
