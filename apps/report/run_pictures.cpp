#include "apps/report/run_pictures.hpp"

#include "apps/report/report.hpp"

namespace cli {
namespace {

std::string loss_picture(const models::Training& training, const Report& report) {
  std::vector<Series> series;
  for (const auto& [name, values] : training.progress().history.series) {
    if (name.ends_with("loss"))
      series.push_back({name == "loss" ? "training" : "validation", values});
  }
  return loss_svg(series, report.loss_references());
}

}  // namespace

void add_pictures(models::Training& training, models::OutputFolder& folder) {
  const models::WordVectors vectors = training.word_vectors();
  const models::Vocabulary& vocabulary = vectors.vocabulary();
  folder.add("embeddings.svg")
      .write(
          embeddings_svg(vectors, models::frequent_words(vocabulary, 100),
                         vocabulary.size() > 100 ? "The 100 most frequent words" : "Word vectors"));
  const Report report(training);
  folder.add("loss.svg").write(loss_picture(training, report));
  nn::OutputFile& page = folder.add("report.html");
  report.write([&](std::string_view bytes) { page.write(bytes); });
}

}  // namespace cli
