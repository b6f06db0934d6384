#include "apps/train/messages.hpp"

#include <absl/strings/str_split.h>

#include <nlohmann/json.hpp>

#include "apps/common/terminal.hpp"
#include "apps/train/progress_bar.hpp"
#include "models/formats/writers.hpp"
#include "models/query/classifier.hpp"
#include "models/query/neighbours.hpp"

namespace cli {
namespace {

using nn::Index;
using nn::with_commas;

// A label, and phrases that wrap within 80 columns.
std::string paragraph(const std::string& label, const std::vector<std::string>& phrases) {
  std::string text;
  std::string line = fmt::format("{:<10}", label);
  for (const std::string& phrase : phrases) {
    if (&phrase != phrases.data()) line += ",";
    if (line.size() > 10 && line.size() + phrase.size() > 77)
      text += std::exchange(line, std::string(10, ' ')) + "\n";
    line += " " + phrase;
  }
  return text + line + "\n";
}

std::vector<std::string> corpus_phrases(const models::Corpus& corpus,
                                        const models::CorpusOptions& options) {
  const models::TokenCounts& tokens = corpus.tokens();
  std::vector<std::string> phrases{with_commas(tokens.read) + " tokens read"};
  if (options.skip_characters > 0)
    phrases[0] += " after " + with_commas(options.skip_characters) + " skipped characters";
  if (tokens.stopped == 0 && options.stop_words != models::CorpusOptions().stop_words)
    phrases.emplace_back("none on the stop list");
  for (const auto& [count, fate] : {std::pair{tokens.stopped, " stop words"},
                                    {tokens.filtered, " with digits"},
                                    {tokens.too_long, " too long"},
                                    {tokens.joined, " joined into phrases"},
                                    {tokens.rare, " rare"}}) {
    if (count > 0) phrases.push_back(with_commas(count) + fate);
  }
  phrases.push_back(with_commas(tokens.kept) + " kept");
  const bool has_items = options.tokenizer.has_items();
  phrases.push_back(with_commas(corpus.vocabulary().size()) + (has_items ? " items" : " words"));
  if (has_items) phrases.push_back(with_commas(corpus.sentences()) + " sessions");
  for (const auto& [count, fate] :
       {{corpus.bags().ngrams().size(), " n-grams"},
        {std::ssize(corpus.bags().terms.pairs()), " pairs"},
        {corpus.labels().size(), " labels"},
        {corpus.notes().unlabelled_rows, " rows left out for lack of a label or of words"},
        std::pair{corpus.notes().removed_tags, " HTML tags removed"},
        {corpus.notes().replaced_bytes, " invalid bytes replaced"},
        {corpus.notes().incomplete_events,
         " rows left out for lack of an item, a session or a time"}}) {
    if (count > 0) phrases.push_back(with_commas(count) + fate);
  }
  return phrases;
}

std::vector<std::string> setting_phrases(const models::Config& config) {
  std::vector<std::string> phrases;
  for (const auto& [key, value] : config.flattened()) {
    const std::string name = key.substr(key.find('.') + 1);
    for (const char* shown : {"min_count", "dimensions", "window", "whole_line", "context",
                              "negatives", "noise_exponent", "epochs", "learning_rate", "subsample",
                              "optimizer", "batch_size", "seed", "threads", "lanes"}) {
      if (name == shown && value != "false")
        phrases.push_back(name + (name == "epochs" && config.training.patience ? " up to " : " ") +
                          (value.starts_with('"') ? value.substr(1, value.size() - 2) : value));
    }
  }
  return phrases;
}

// For a small vocabulary the most frequent words; for a large one, words beyond "the" and "of".
std::vector<Index> sample_words(const models::Vocabulary& vocabulary) {
  const auto frequent = models::frequent_words(vocabulary, 1000);
  const Index step = std::max<Index>(std::min<Index>(vocabulary.size() / 100, 199), 1);
  std::vector<Index> words;
  for (Index rank = step - 1; rank < std::ssize(frequent) && words.size() < 5; rank += step)
    words.push_back(frequent[rank]);
  return words;
}

std::string telling_words(const models::TrainedModel& model) {
  constexpr std::size_t most_labels = 20;
  Table table;
  for (const auto& [label, words, notes] : models::Classifier(model).telling_words(6)) {
    if (table.size() == most_labels) break;
    table.push_back({"  " + shortened(printable(label), 20),
                     shortened(printable(nn::join(nn::names_in(words))), 56)});
  }
  return "\nThe words that speak most for each label:\n" + aligned(table, "l") + "\n";
}

std::string size_of(const nn::Path& folder) {
  double bytes = 0;
  std::error_code gone;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder, gone))
    bytes += entry.is_regular_file(gone) ? static_cast<double>(entry.file_size(gone)) : 0;
  return bytes < 1e9 ? fmt::format("{:.1f} MB", bytes / 1e6)
                     : fmt::format("{:.1f} GB", bytes / 1e9);
}

}  // namespace

std::string describe_run(models::Training& training) {
  const models::Config& config = training.config();
  const models::Engine::Facts& engine = training.engine().facts();
  const nn::Json model = config.to_json()["model"];
  std::vector<std::string> about{
      printable(config.model.type) +
          (model.contains("output") ? " with " + model["output"].get<std::string>() : ""),
      with_commas(training.model().count_params()) + " parameters"};
  if (engine.examples)
    about.push_back(with_commas(*engine.examples) + " " +
                    models::model_type(config.model.type).example_name);
  if (engine.validation_examples > 0)
    about.push_back(with_commas(*engine.validation_examples) + " more held out");
  about.push_back("on " + engine.title);
  if (training.task().processes > 1)
    about.push_back(fmt::format("in {} processes", training.task().processes));

  std::string text = paragraph("Corpus", corpus_phrases(training.corpus(), config.corpus)) +
                     paragraph("Model", about) + paragraph("Settings", setting_phrases(config));
  const models::SourceNotes& notes = training.corpus().notes();
  if (!notes.skipped_files.empty()) {
    constexpr std::size_t most = 10;
    std::vector<std::string> names;
    for (const std::string& name : notes.skipped_files) {
      if (names.size() <= most)
        names.push_back(names.size() < most ? printable(name) : "and more, which run.json lists");
    }
    text += paragraph("Skipped", names);
  }
  if (const nn::Json summary = training.summary(); summary.contains("matched_words"))
    text += paragraph(
        "Start", {with_commas(summary["matched_words"]) + " of the corpus's words matched a vector",
                  "and " + with_commas(summary["new_words"]) + " are new"});
  if (const std::string& caveat = training.network().caveat; !caveat.empty())
    text += paragraph("Note", {printable(caveat)});
  if (engine.estimated_seconds > 3600) {
    text += paragraph(
        "Note",
        {fmt::format("a softmax over {} words may take {}", with_commas(training.task().words()),
                     duration_text(*engine.estimated_seconds)),
         config.vocabulary.pools_rare
             ? "and less with a vocabulary.max_size"
             : "and model.output set to negative_sampling a small part of that"});
  }
  return text;
}

std::string describe_advice(const std::string& advice) {
  return paragraph("Note", absl::StrSplit(advice, ", "));
}

std::string describe_result(models::Training& training) {
  std::vector<std::string> measures;
  for (const auto& [name, values] : training.progress().history.series)
    measures.push_back(
        name + (std::isnan(values.back()) ? " n/a" : fmt::format(" {:.4f}", values.back())));

  std::string text = paragraph("Result", measures);
  std::vector<std::string> phrases;
  for (const models::Measure& measure : training.measures())
    phrases.push_back(printable(measure.phrase));
  if (!phrases.empty()) text += paragraph("", phrases);
  if (const Index count = training.untrained_words(); count > 0)
    text += paragraph("Left out", {fmt::format("{} word{} that no example trained",
                                               with_commas(count), count == 1 ? "" : "s")});

  const models::WordVectors vectors = training.word_vectors();
  if (const std::string notice = models::without_white_space(vectors).notice; !notice.empty())
    text += paragraph(
        "Names",
        absl::StrSplit(printable(notice) + ", though the model file has the real names", ", "));
  if (training.corpus().labels().size() > 0) return text + telling_words(training.result());
  const auto shown = [&](Index row) { return shortened(printable(vectors.word(row)), 16); };
  Table table;
  for (const Index word : sample_words(vectors.vocabulary())) {
    auto& line = table.emplace_back(std::vector{"  " + shown(word)});
    for (const auto [row, similarity] : models::nearest(vectors, word, 3))
      line.push_back(fmt::format("{} {:.2f}", shown(row), similarity));
  }
  const char* title =
      training.corpus().pipeline().tokenizer.has_items()
          ? "\nThe likeliest substitutes, by cosine; a low one means that there is none.\nFor "
            "what goes with an item, ask `vectors predict`.\n"
          : "\nNearest words, by cosine:\n";
  return text + title + aligned(table, "l") + "\n";
}

std::string describe_ending(models::Run& run, const models::Run::Published& published,
                            const nn::Path& folder) {
  const auto shown = [](const nn::Path& path) { return printable((path / "").string()); };
  std::string text;
  if (const nn::Path& earlier = published.earlier; !earlier.empty()) {
    text = fmt::format("The earlier result moved to {} ({}; all in earlier/ take {}).\n",
                       shown(earlier), size_of(earlier), size_of(earlier.parent_path()));
  }
  const std::string& warning = run.training().warning();
  text += fmt::format("{} {}. {} holds:\n  {}\n", warning.empty() ? "Done in" : "Ended after",
                      duration_text(run.seconds()), shown(folder), nn::join(published.names, " "));
  return warning.empty() ? text : text + "Do not trust this model, because " + warning + ".\n";
}

}  // namespace cli
