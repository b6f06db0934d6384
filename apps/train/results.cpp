#include "apps/train/results.hpp"

#include <nlohmann/json.hpp>

#include "apps/pictures/pictures.hpp"
#include "apps/report/report.hpp"
#include "models/training/word_tables.hpp"
#include "models/vectors/writers.hpp"

namespace cli {
namespace {

using nn::Index;

// Text is three times the size of binary, and far slower to write and to read.
constexpr Index most_values_as_text = 5'000'000;

std::string history_csv(const nn::History& history) {
  std::string csv = "epoch," + nn::join(nn::names_in(history.series), ",") + "\n";
  for (std::size_t epoch = 0; epoch < history["loss"].size(); ++epoch) {
    csv += fmt::format("{}", epoch + 1);
    for (const auto& [name, values] : history.series) {
      csv += ',';
      if (!std::isnan(values[epoch])) csv += fmt::format("{}", static_cast<float>(values[epoch]));
    }
    csv += '\n';
  }
  return csv;
}

std::string loss_picture(const models::Training& training, const Report& report) {
  std::vector<Series> series;
  for (const auto& [name, values] : training.progress().history.series) {
    if (name.ends_with("loss"))
      series.push_back({name == "loss" ? "training" : "validation", values});
  }
  return loss_svg(series, report.loss_references());
}

std::string run_json(const models::Training& training, const std::string& command, double seconds) {
  nn::Json run = {{"wordloom", WORDLOOM_VERSION},
                  {"command", command},
                  {"config", training.config().to_json()}};
  run.update(training.summary());
  run["seconds"] = seconds;
  for (const auto& [name, value] : training.engine().statistics()) run[name] = value;
  return run.dump(2, ' ', false, nn::Json::error_handler_t::replace) + "\n";
}

}  // namespace

void check_results(models::Training& training, const OutputFolder& folder) {
  const models::Vocabulary& vocabulary = training.corpus().vocabulary();
  const std::vector<float> zeros(vocabulary.size());
  if (const auto word = models::unwritable_word({vocabulary, zeros, 1})) {
    throw nn::Error("the word \"{:.100}\" holds white space, which word2vec's files cannot", *word);
  }
  folder.check_names(training.corpus().files());
  const Index values = vocabulary.size() * training.snapshots().vectors[0].columns();
  // The last checkpoint, with any optimizer state, stays until the results are whole.
  const Index weights = training.model().count_params() * (training.graph() ? 4 : 2);
  folder.check_room(
      4.0 * static_cast<double>(weights + values * (values <= most_values_as_text ? 4 : 1)));
}

std::vector<std::string> add_results(models::Training& training, OutputFolder& folder,
                                     const std::string& command, const Stopwatch& run) {
  const models::Vocabulary& vocabulary = training.corpus().vocabulary();
  const nn::Tensor rows = training.vectors();
  const models::WordVectors vectors(vocabulary, rows.values(), rows.columns());
  std::vector<std::string> names;
  const auto add = [&](const std::string& name) -> nn::OutputFile& {
    return folder.add(names.emplace_back(name));
  };

  if (rows.size() <= most_values_as_text) models::write_word2vec_text(vectors, add("vectors.txt"));
  models::write_word2vec_binary(vectors, add("vectors.bin"));
  training.model_file().write(add("model.safetensors"));
  add("history.csv").write(history_csv(training.progress().history));
  add("embeddings.svg")
      .write(
          embeddings_svg(vectors, models::frequent_words(vocabulary, 100),
                         vocabulary.size() > 100 ? "The 100 most frequent words" : "Word vectors"));
  const Report report(training);
  add("loss.svg").write(loss_picture(training, report));
  report.write(add("report.html"), command);
  add("run.json").write(run_json(training, command, run.seconds()));
  return names;
}

}  // namespace cli
