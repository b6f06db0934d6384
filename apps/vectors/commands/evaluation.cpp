// vectors evaluate
#include "apps/common/terminal.hpp"
#include "apps/vectors/commands.hpp"
#include "apps/vectors/input.hpp"
#include "apps/vectors/output/answer.hpp"
#include "models/evaluate/sessions.hpp"

namespace cli::commands {
namespace {

std::string unknown_words(const std::string& name, const std::vector<std::string>& words) {
  return words.empty() ? ""
                       : text_line("Unknown words in {} include {:.300}", name, nn::join(words));
}

std::string built_words(const std::string& name, Index count) {
  if (count == 0) return "";
  return text_line("{} unseen words of {} were built from n-grams", with_commas(count), name);
}

Answer describe(const std::string& name, const models::AnalogyScore& score) {
  Table table{{name, "correct", "answered", "accuracy", "questions", "coverage"}};
  const auto add = [&](const models::AnalogyScore::Counts& counts) -> Json {
    table.push_back({counts.name, with_commas(counts.correct), with_commas(counts.answered),
                     percent(counts.accuracy()), with_commas(counts.questions),
                     percent(counts.coverage())});
    return {{"name", counts.name},           {"correct", counts.correct},
            {"answered", counts.answered},   {"accuracy", counts.accuracy()},
            {"questions", counts.questions}, {"coverage", counts.coverage()}};
  };
  Json json{{"file", name}};
  for (const auto& section : score.sections) json["sections"].push_back(add(section));
  json["total"] = add(score.total);
  json["unknown"] = score.unknown;
  json["built"] = score.built;
  return {aligned(table) + built_words(name, score.built) + unknown_words(name, score.unknown),
          json};
}

Answer evaluate_sessions(const models::TrainedModel& model, const std::string& name,
                         const std::vector<std::string>& settings) {
  const std::vector<std::string> layout{"column",      "group_by", "order_by",
                                        "time_format", "where",    "separator"};
  models::CorpusOptions source = models::Sessions::source_like(model);
  source.path = name;
  // Another way to make sessions replaces all of the model's.
  const models::CorpusOptions own = with_settings({}, settings, layout);
  if ((own.group_by && !source.group_by) ||
      (own.tokenizer.separator && !source.tokenizer.separator)) {
    source.format = {};
    source.tokenizer.kind = models::TokenizerKind::items;
    source.group_by = source.where = {};
    source.column = source.order_by = source.time_format = source.delimiter =
        source.tokenizer.separator = {};
    source.keeps_row_order &= model.network.has_value();
  }
  source = with_settings(source, settings, layout);
  if (!own.where && source.where)
    notice(fmt::format(
        "as in training, only rows with {} count; to change that, use --set corpus.where=",
        nn::join(source.conditions())));
  const models::Sessions sessions(source, model.pipeline.value_or(models::Pipeline()).phrases);
  const models::SessionScore score = sessions.score(model);

  Table table{{name, "hit rate at 10", "MRR at 10", "catalogue coverage"}};
  for (const auto& [ranking, hit_rate, mrr, catalogue] : score.rankings)
    table.push_back({ranking, percent(hit_rate), four_places(mrr), percent(catalogue)});
  Json json{{"file", name}, {"ordered", sessions.is_ordered()}};
  json.update(score.to_json());
  return {aligned(table) +
              fmt::format("{} queries for {}. Coverage: the model knows both items in {}; the "
                          "rest are misses\n",
                          with_commas(score.queries),
                          sessions.is_ordered() ? "the next item" : "another item of a basket",
                          percent(score.coverage)),
          json};
}

}  // namespace

void evaluate(const VectorsOptions& options) {
  if (options.analogies.empty() && options.pairs.empty() && options.sessions.empty() &&
      options.corpus.empty())
    throw UsageError(
        "give --analogies FILE, --pairs FILE, --sessions FILE or, for a classifier, --corpus FILE");
  if (options.sessions.empty() && options.corpus.empty() && !options.settings.empty())
    throw UsageError("--set is for --sessions and --corpus");
  const auto file = open_model(options.file);
  std::vector<std::string> tables;
  Json json{{"words", std::min(file.vectors.size(), options.restrict)}};
  for (const auto& name : options.analogies) {
    const auto one = describe(
        name, score(file, models::read_analogies(name, options.columns), {options.restrict}));
    tables.push_back(one.text);
    json["analogies"].push_back(one.json);
  }
  std::string notes;
  Table table{{"word pairs", "spearman", "pearson", "answered", "pairs", "coverage"}};
  for (const auto& name : options.pairs) {
    std::string column;
    const auto one =
        score(file, models::read_word_pairs(name, options.columns, &column), {options.restrict});
    if (!column.empty())
      notes += text_line("The ratings of {} are its column \"{}\"", name, column);
    notes += built_words(name, one.built) + unknown_words(name, one.unknown);
    table.push_back({name, four_places(one.spearman), four_places(one.pearson),
                     with_commas(one.answered), with_commas(one.pairs), percent(one.coverage())});
    json["pairs"].push_back({{"file", name},
                             {"spearman", one.spearman},
                             {"pearson", one.pearson},
                             {"answered", one.answered},
                             {"pairs", one.pairs},
                             {"coverage", one.coverage()},
                             {"unknown", one.unknown},
                             {"built", one.built}});
    if (!column.empty()) json["pairs"].back()["column"] = column;
  }
  if (!options.pairs.empty()) tables.push_back(aligned(table) + notes);
  for (const auto& name : options.sessions) {
    const Answer one = evaluate_sessions(file, name, options.settings);
    tables.push_back(one.text);
    json["sessions"].push_back(one.json);
  }
  if (!options.corpus.empty()) {
    const Answer one = evaluate_labels(file, options);
    tables.push_back(one.text);
    json.update(one.json);
  }
  Answer{nn::join(tables, "\n"), json}.print(options.json);
}

}  // namespace cli::commands
