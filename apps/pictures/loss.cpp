#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "apps/common/terminal.hpp"
#include "apps/pictures/pictures.hpp"
#include "apps/pictures/svg.hpp"

namespace cli {
namespace {
using nn::Index;

constexpr double page_width = 800;
constexpr double page_height = 440;
constexpr double legend_row = 20;

std::string colour(std::size_t i) { return fmt::format(" c{}", i % 5); }

// A sample of each line with its name, in rows under the title.
struct Legend {
  svg::Box area = svg::plot_area(page_width, page_height);
  svg::Point next{area.left, area.top + 3};
  std::string marks{};

  void add(const std::string& name, double value, const std::string& style) {
    const auto words = fmt::format("{}: {:.4g}", shortened(printable(name), 60), value);
    const double width = 26 + svg::text_width(words);
    if (next.x + width > area.right) next = {area.left, next.y + legend_row};
    marks += svg::line(next, {next.x + 20, next.y}, style);
    marks += svg::text({next.x + 26, next.y}, words, "start");
    next.x += width + 14;
  }
};

svg::Axis loss_axis(const std::vector<Series>& series, const std::vector<Reference>& lines) {
  double low = std::numeric_limits<double>::infinity();
  double high = -low;
  const auto include = [&](double value) {
    if (!std::isfinite(value)) return;
    low = std::min(low, value);
    high = std::max(high, value);
  };
  for (const auto& one : series) std::ranges::for_each(one.values, include);
  for (const auto& line : lines) include(line.value);
  if (low > high) return {0, 1, "loss"};
  const double border = high > low ? (high - low) * 0.06 : std::max(std::abs(low) * 0.1, 0.1);
  return {low - border, high + border, "loss"};
}

// Where epochs share a pixel, their lowest and highest stand for them, so that no spike is lost.
std::string curve(const svg::Plot& plot, std::span<const double> values, const std::string& style) {
  const Index count = std::ssize(values);
  const Index stride = std::max<Index>(1, count / plot.area.width());
  std::string path;
  std::string dots;
  bool joined = false;
  for (Index first = 0; first < count; first += stride) {
    const auto part = values.subspan(first, std::min(stride, count - first));
    const auto [lowest, highest] = std::ranges::minmax_element(part);
    for (auto value = part.begin(); value != part.end(); ++value) {
      const Index epoch = first + (value - part.begin()) + 1;
      joined = joined && std::isfinite(*value);
      const bool telling = value == lowest || value == highest || epoch == count || !joined;
      if (!telling || !std::isfinite(*value)) continue;
      const auto [x, y] = plot.at(epoch, *value);
      path += fmt::format("{}{:.1f} {:.1f}", joined ? 'L' : 'M', x, y);
      joined = true;
      if (count > 40) continue;
      dots += fmt::format(R"(<circle class="dot{}" cx="{:.1f}" cy="{:.1f}" r="3"/>)", style, x, y);
    }
  }
  return fmt::format("<path class=\"curve{}\" d=\"{}\"/>{}\n", style, path, dots);
}

}  // namespace

std::string loss_svg(const std::vector<Series>& series, const std::vector<Reference>& lines) {
  Legend legend;
  double epochs = 1;
  for (std::size_t i = 0; i < series.size(); ++i) {
    if (series[i].values.empty()) continue;
    legend.add(series[i].name, series[i].values.back(), "curve" + colour(i));
    epochs = std::max<double>(epochs, series[i].values.size());
  }
  const auto level = [&](std::size_t i) { return "level" + colour(series.size() + i); };
  for (std::size_t i = 0; i < lines.size(); ++i)
    legend.add(lines[i].name, lines[i].value, level(i));

  const double legend_height = legend.next.y - legend.area.top + legend_row;
  const double border = std::max(0.2, epochs / 100);
  const svg::Plot plot{svg::plot_area(page_width, page_height + legend_height, legend_height),
                       {1 - border, epochs + border, "epoch", true},
                       loss_axis(series, lines)};
  std::string marks = legend.marks;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (!std::isfinite(lines[i].value)) continue;
    const double y = plot.at(0, lines[i].value).y;
    marks += svg::line({plot.area.left, y}, {plot.area.right, y}, level(i));
  }
  for (std::size_t i = 0; i < series.size(); ++i) marks += curve(plot, series[i].values, colour(i));
  return document(plot, "Loss by epoch", marks);
}

}  // namespace cli
