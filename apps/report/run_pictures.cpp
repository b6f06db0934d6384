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

void add_pictures(models::Training& training, models::OutputFolder& folder,
                  const std::string& program) {
  const Report report(training);
  folder.add("embeddings.svg").write(report.map_svg());
  folder.add("loss.svg").write(loss_picture(training, report));
  nn::OutputFile& page = folder.add("report.html");
  report.write([&](std::string_view bytes) { page.write(bytes); }, program);
}

}  // namespace cli
