#include "apps/common/terminal.hpp"
#include "apps/vectors/answer.hpp"
#include "apps/vectors/commands.hpp"
#include "apps/vectors/notices.hpp"
#include "models/run/predictor.hpp"

namespace cli::commands {
namespace {

std::vector<nn::Id> read_prompt(const models::Predictor& model, const VectorsOptions& options) {
  std::vector<std::string> unknown;
  auto ids = model.read(nn::join(options.words, " "), unknown);
  if (!model.caveat().empty()) notice("in this model " + model.caveat());
  if (!unknown.empty())
    notice(fmt::format("read as {}: {}", models::unknown_word, nn::join(unknown)));
  return ids;
}

std::vector<std::string> spell_out(const models::Predictor& model, const std::vector<nn::Id>& ids) {
  std::vector<std::string> words;
  words.reserve(ids.size());
  for (const nn::Id id : ids) words.emplace_back(model.vocabulary().word(id));
  return words;
}

}  // namespace

void predict(const VectorsOptions& options) {
  const models::Predictor model(options.file);
  const auto prompt = read_prompt(model, options);
  const auto [values, ids] =
      top_k(exp(model.next(prompt)), std::min(options.top, model.vocabulary().size()));
  Table table;
  auto predictions = nn::Json::array();
  for (nn::Index i = 0; i < ids.size(); ++i) {
    const std::string word(model.vocabulary().word(static_cast<nn::Id>(ids.values()[i])));
    const float probability = values.value().values()[i];
    table.push_back({"", word, four_places(probability)});
    predictions.push_back({{"word", word}, {"probability", nn::shortest_double(probability)}});
  }
  // The heading shows how the prompt was understood.
  const std::string heading = printable(nn::join(spell_out(model, prompt), " "));
  Answer{heading + "\n" + aligned(table, "llr"),
         {{"query", nn::join(options.words, " ")}, {"predictions", predictions}}}
      .print(options.json);
}

void generate(const VectorsOptions& options) {
  const models::Predictor model(options.file);
  const std::string query = nn::join(options.words, " ");
  const auto words =
      spell_out(model, model.generate(read_prompt(model, options), options.length,
                                      nn::Random(options.seed), options.temperature));
  const std::string text = query + (query.empty() ? "" : " ") + nn::join(words, " ");
  Answer{printable(text) + "\n", {{"query", query}, {"words", words}, {"text", text}}}.print(
      options.json);
}

}  // namespace cli::commands
