#include "models/run/results.hpp"

#include <nlohmann/json.hpp>

#include "models/formats/model_file.hpp"
#include "models/formats/writers.hpp"

namespace models {
namespace {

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

}  // namespace

void check_results(Training& training, const OutputFolder& folder) {
  const Vocabulary& vocabulary = training.corpus().vocabulary();
  folder.check_names(training.corpus().files());
  const Index values = vocabulary.size() * training.network().input_table.weight.shape()[1];
  const Index floats =
      training.model().count_params() + values * (values <= most_values_as_text ? 4 : 1);
  // The last checkpoint stays until the results are whole.
  folder.check_room(4.0 * static_cast<double>(floats) + training.engine().facts().checkpoint_bytes);
}

void add_results(Training& training, OutputFolder& folder) {
  const TrainedModel model = training.result();
  const WordVectors vectors = without_white_space(model.vectors).vectors;
  if (std::ssize(vectors.values()) <= most_values_as_text)
    write_word2vec_text(vectors, folder.add("vectors.txt"));
  write_word2vec_binary(vectors, folder.add("vectors.bin"));
  to_model_file(model).write(folder.add("model.safetensors"));
  folder.add("history.csv").write(history_csv(training.progress().history));
}

}  // namespace models
