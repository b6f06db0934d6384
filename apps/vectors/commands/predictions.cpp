// The commands that ask a model's network, and not only its vectors.

#include "apps/common/terminal.hpp"
#include "apps/vectors/input.hpp"
#include "apps/vectors/output/answer.hpp"
#include "apps/vectors/output/ranking_table.hpp"
#include "models/query/predictor.hpp"

namespace cli::commands {
namespace {

using models::Predictor;

Predictor open_predictor(const models::TrainedModel& model, const VectorsOptions& options) {
  Predictor predictor(model);
  if (!model.network->caveat.empty()) notice("in this model " + model.network->caveat);
  if (const auto rows = allowed_answers(predictor.lexicon(), options); !rows.empty())
    predictor.answer_among(rows);
  return predictor;
}

void tell_reading(const Predictor& model, const models::Lexicon::Notes& notes) {
  tell_notes({.built = notes.built});
  if (notes.unknown.empty()) return;
  notice((model.predicts_next() ? fmt::format("read as {}: ", models::unknown_word)
                                : "left out, as unknown: ") +
         nn::join(notes.unknown));
}

Answer answer_predict(const Predictor& model, const std::vector<std::string>& parts, Index top,
                      const Names& names) {
  const models::Ranking ranking = model.predict(parts, top);
  tell_reading(model, ranking.notes);
  Answer answer = ranking_answer(ranking, ranking.query, "probability", names);
  answer.json = {{"query", nn::join(parts, model.lexicon().has_items() ? ", " : " ")},
                 {"predictions", answer.json}};
  if (!ranking.notes.built.empty()) answer.json["built"] = ranking.notes.built;
  if (!ranking.notes.unknown.empty()) answer.json["unknown"] = ranking.notes.unknown;
  return answer;
}

void predict_for_all(const Predictor& model, const VectorsOptions& options) {
  const RankingTable table(options, "prediction", "probability");
  table.write(model.lexicon().vectors().size(), Names(options, model.lexicon()),
              [&](models::Range range) {
                return model.predict_for_each(nn::in_order(range.size(), range.first), options.top);
              });
}

}  // namespace

void predict(const VectorsOptions& options) {
  if (!options.all && options.corpus.empty() && !options.out.empty())
    throw UsageError("--out requires --all or --corpus");
  if (options.words.empty() && !options.all && options.corpus.empty()) check_input_is_free(options);
  const models::TrainedModel trained = open_model(options.file);
  if (trained.has_labels() || !options.corpus.empty()) return predict_labels(trained, options);
  const Predictor model = open_predictor(trained, options);
  if (options.all) return predict_for_all(model, options);
  const Names names(options, model.lexicon());
  if (!options.words.empty())
    return answer_predict(model, options.words, options.top, names).print(options.json);
  answer_lines(
      options, model.lexicon().has_items() ? "items with tabs between them" : "some words",
      [&](const std::string& line) { return answer_predict(model, {line}, options.top, names); });
}

void generate(const VectorsOptions& options) {
  const Predictor model = open_predictor(open_model(options.file), options);
  const std::string query = nn::join(options.words, " ");
  const models::Ranking drawn =
      model.generate(query, options.length, nn::Random(options.seed), options.temperature);
  tell_reading(model, drawn.notes);
  const std::vector<std::string> words = nn::names_in(drawn.words);
  const std::string text = query + (query.empty() ? "" : " ") + nn::join(words, " ");
  Answer{printable(text) + "\n", {{"query", query}, {"words", words}, {"text", text}}}.print(
      options.json);
}

}  // namespace cli::commands
