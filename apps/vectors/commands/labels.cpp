// vectors predict and vectors evaluate, for a classifier.
#include "apps/common/progress_line.hpp"
#include "apps/vectors/input.hpp"
#include "apps/vectors/output/destination.hpp"
#include "apps/vectors/output/ranking_table.hpp"
#include "models/evaluate/label_score.hpp"
#include "models/formats/writers.hpp"
#include "models/io/numbers.hpp"

namespace cli::commands {
namespace {

models::Scan read_texts(const models::Classifier& model, const VectorsOptions& options,
                        models::Labels labels) {
  std::vector<std::string> keys{"column"};  // A prediction leaves no record out.
  if (labels == models::Labels::wanted) keys.insert(keys.end(), {"label", "where"});
  ProgressLine progress;
  models::Scan texts =
      model.read(with_settings({.path = options.corpus, .column = options.column, .labels = labels},
                               options.settings, keys),
                 {}, [&](Index tokens) {
                   if (progress.is_due())
                     progress.show(fmt::format("reading: {} tokens", with_commas(tokens)));
                 });
  progress.clear();
  if (const auto& skipped = texts.notes.skipped_files; !skipped.empty())
    notice(fmt::format("skipped files that are no text: {:.300}", nn::join(skipped)));
  return texts;
}

Answer answer_labels(const models::Classifier& model, const std::string& text, Index top) {
  const models::Ranking ranking = model.predict(text, top);
  tell_notes(ranking.notes);
  Answer answer =
      ranking_answer(ranking, shortened(printable(text), 100), "probability", {}, "label");
  answer.json = {{"query", text}, {"predictions", answer.json}};
  if (!ranking.notes.unknown.empty()) answer.json["unknown"] = ranking.notes.unknown;
  return answer;
}

void write_labels(const models::Classifier& model, VectorsOptions options) {
  if (!options.words.empty()) throw UsageError("give a text or --corpus, not both");
  if (options.out.empty() && options.json)
    throw UsageError("the table is CSV, so --json needs --out");
  if (options.out.empty()) options.out = "-";
  const nn::Path kind = nn::Path(options.out).extension();
  if (!kind.empty() && kind != ".csv" && kind != ".tsv" && kind != ".txt")
    throw UsageError("--out writes a .csv or a .tsv, not a " + kind.string());
  std::vector<std::string> inputs = options.corpus;
  inputs.push_back(options.file);
  refuse_to_replace(output_path(options.out), inputs, options.overwrite);
  const models::Scan texts = read_texts(model, options, models::Labels::ignored);

  const char separator = kind == ".tsv" ? '\t' : ',';
  nn::OutputFile file(output_path(options.out));
  file.write(fmt::format("record{0}label{0}probability{0}known_words", separator));
  for (const std::string& label : model.labels().words())
    file.write(separator + models::table_cell("p_" + label, separator));
  std::vector<std::string> cells;  // A number such as -1 is no formula.
  for (const std::string& label : model.labels().words())
    cells.push_back(models::parse_number(label) && label.back() <= '9'
                        ? label
                        : models::table_cell(label, separator));
  Index records = 0;
  Index empty = 0;
  model.predict_each(texts, [&](std::span<const float> shares, Index words) {
    const auto best = std::ranges::max_element(shares);
    file.write(fmt::format("\n{1}{0}{2}{0}{3:.6f}{0}{4}", separator, ++records,
                           cells[best - shares.begin()], *best, words));
    for (const float share : shares) file.write(fmt::format("{}{:.6f}", separator, share));
    empty += words == 0 ? 1 : 0;
  });
  file.write("\n");
  file.commit();
  if (empty > 0)
    notice(fmt::format("{} records had no known word, and got the commonest label",
                       with_commas(empty)));
  tell({text_line("wrote {} rows to {}", with_commas(records), options.out),
        {{"file", options.out}, {"records", records}, {"empty_records", empty}}},
       options, true);
}

}  // namespace

void predict_labels(const models::TrainedModel& trained, const VectorsOptions& options) {
  const models::Classifier model(trained);
  if (options.all || options.min_count > 0 || !options.word_list.empty() || !options.names.empty())
    throw UsageError("--all, --among, --min-count and --names are not for a classifier");
  if (!options.corpus.empty()) return write_labels(model, options);
  if (!options.settings.empty()) throw UsageError("--set is for --corpus");
  if (!options.words.empty())
    return answer_labels(model, nn::join(options.words, " "), options.top).print(options.json);
  answer_lines(options, "a text",
               [&](const std::string& line) { return answer_labels(model, line, options.top); });
}

Answer evaluate_labels(const models::TrainedModel& trained, const VectorsOptions& options) {
  const models::Classifier model(trained);
  const models::Scan texts = read_texts(model, options, models::Labels::wanted);
  const models::LabelScore score(model, texts);
  const std::string commonest(model.labels().word(0));
  Json json{{"texts", score.texts},
            {"accuracy", score.accuracy},
            {"macro_f1", score.macro_f1},
            {"commonest",
             {{"label", commonest},
              {"accuracy", score.commonest_accuracy},
              {"macro_f1", score.commonest_macro_f1}}},
            {"unlabelled_rows", texts.notes.unlabelled_rows},
            {"unknown_labels", score.unknown},
            {"confusions", Json::array()}};
  std::string text = aligned({{with_commas(score.texts) + " texts", "accuracy", "macro F1"},
                              {"the model", percent(score.accuracy), four_places(score.macro_f1)},
                              {"always " + commonest, percent(score.commonest_accuracy),
                               four_places(score.commonest_macro_f1)}});
  Table labels{{"label", "texts", "predicted", "right", "F1"}};
  for (const auto& one : score.labels) {
    labels.push_back({one.label, with_commas(one.texts), with_commas(one.predicted),
                      with_commas(one.right), four_places(one.f1())});
    json["labels"].push_back({{"label", one.label},
                              {"texts", one.texts},
                              {"predicted", one.predicted},
                              {"right", one.right},
                              {"f1", one.f1()}});
  }
  Table confusions{{"label", "taken for", "texts"}};
  for (const auto& [label, predicted, count] : score.confusions) {
    if (confusions.size() <= 10) confusions.push_back({label, predicted, with_commas(count)});
    json["confusions"].push_back({{"label", label}, {"predicted", predicted}, {"texts", count}});
  }
  text += "\n" + aligned(labels);
  if (!score.confusions.empty()) text += "\n" + aligned(confusions, "llr");
  if (!score.unknown.empty())
    text += text_line("Training never saw these labels, so they are all misses: {:.300}",
                      nn::join(score.unknown));
  if (const Index count = texts.notes.unlabelled_rows; count > 0)
    text += text_line("Rows without a label, which were left out: {}", with_commas(count));
  return {text, json};
}

}  // namespace cli::commands
