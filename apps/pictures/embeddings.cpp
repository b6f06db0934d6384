#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "apps/common/terminal.hpp"
#include "apps/pictures/labels.hpp"
#include "apps/pictures/pictures.hpp"
#include "models/project/pca.hpp"
#include "nn/cpu/kernels.hpp"

namespace cli {
namespace {
using nn::Index;

constexpr int longest_label = 24;

struct Scatter {
  std::vector<float> xy;
  std::string x_name;
  std::string y_name;
  bool keeps_angles = true;  // False where height only keeps the words apart.
  std::vector<Index> clusters{};
  std::vector<Index> order{};
};

Scatter flatten(std::vector<float> values, Index dimensions) {
  if (dimensions == 2) return {std::move(values), "dimension 1", "dimension 2"};
  if (dimensions == 1) {
    std::vector<float> xy;
    for (auto value = values.begin(); value != values.end(); ++value) {
      const auto rank = std::count(values.begin(), value, *value) +
                        std::ranges::count_if(values, [&](float other) { return other < *value; });
      xy.insert(xy.end(), {*value, static_cast<float>(rank)});
    }
    return {xy, "dimension 1", "", false};
  }
  const auto pca = models::fit_pca(values, dimensions);
  const auto name = [&](int i) {
    return fmt::format("principal component {} ({:.1f}% of the variance)", i + 1,
                       100 * pca.explained[i]);
  };
  return {pca.project(values), name(0), name(1)};
}

// Both axes get one scale, so that distances and angles are true, and a border for the labels.
svg::Plot frame(const Scatter& scatter, const svg::Box& area) {
  double middle[2]{};
  double per_pixel[2]{};
  const double pixels[2]{area.width(), area.height()};
  for (std::size_t side = 0; side < 2 && !scatter.xy.empty(); ++side) {
    double low = scatter.xy[side];
    double high = low;
    for (std::size_t i = side; i < scatter.xy.size(); i += 2) {
      low = std::min<double>(low, scatter.xy[i]);
      high = std::max<double>(high, scatter.xy[i]);
    }
    middle[side] = (low + high) / 2;
    per_pixel[side] = (high - low) / (pixels[side] - (side == 0 ? 130 : 70));
  }
  if (scatter.keeps_angles) per_pixel[0] = per_pixel[1] = std::max(per_pixel[0], per_pixel[1]);
  const auto axis = [&](int side, const std::string& name) {
    const double half = per_pixel[side] > 0 ? per_pixel[side] * pixels[side] / 2
                                            : std::max(1.0, std::abs(middle[side]));
    return svg::Axis{middle[side] - half, middle[side] + half, name};
  };
  return {area, axis(0, scatter.x_name), axis(1, scatter.y_name)};
}

// Hues a golden angle apart, so that no two clusters with near numbers look alike.
std::string dot(const Scatter& scatter, std::size_t word, svg::Point at,
                std::string_view hint = "") {
  const std::string colour =
      scatter.clusters.empty()
          ? ""
          : fmt::format(" style=\"color:hsl({:.0f},62%,52%)\"",
                        std::fmod(137.5 * static_cast<double>(scatter.clusters[word]), 360));
  return fmt::format(
      "<circle class=\"dot c0\" cx=\"{:.1f}\" cy=\"{:.1f}\" r=\"{}\"{}>{}</circle>\n", at.x, at.y,
      svg::dot_radius, colour, hint);
}

// Words get a label in turn, where there is room for it.
std::string draw_crowd(const Scatter& scatter, std::span<const std::string> words,
                       const svg::Plot& plot) {
  std::string marks;
  for (std::size_t i = 0; i < words.size(); ++i) {
    marks += dot(scatter, i, plot.at(scatter.xy[2 * i], scatter.xy[2 * i + 1]),
                 "<title>" + svg::escaped(words[i]) + "</title>");
  }
  std::vector<svg::Box> taken;
  for (std::size_t turn = 0; turn < words.size(); ++turn) {
    const std::size_t i = scatter.order.empty() ? turn : scatter.order[turn];
    const auto [x, y] = plot.at(scatter.xy[2 * i], scatter.xy[2 * i + 1]);
    const svg::Box box{x + 4, y - svg::line_height / 2, x + 4 + svg::text_width(words[i]),
                       y + svg::line_height / 2};
    const auto is_near = [wide = box.grown(9)](const svg::Box& other) {
      return wide.overlaps(other);
    };
    if (box.right > plot.area.right || std::ranges::any_of(taken, is_near)) continue;
    taken.push_back(box);
    marks += svg::text({box.left, y}, words[i], "start");
  }
  return marks;
}

std::string draw(const Scatter& scatter, std::span<const svg::Label> labels,
                 std::span<const std::string> words) {
  std::string leaders;
  std::string dots;
  std::string texts;
  for (std::size_t i = 0; i < labels.size(); ++i) {
    const auto& [at, width, box, leader] = labels[i];
    if (leader) leaders += svg::line(at, *leader, "leader");
    dots += dot(scatter, i, at);
    // The width is a guess, so the text holds on to the end of the box that faces its dot.
    const double y = box.top + box.height() / 2;
    if (box.left >= at.x) {
      texts += svg::text({box.left + 1, y}, words[i], "start");
    } else if (box.right <= at.x) {
      texts += svg::text({box.right - 1, y}, words[i], "end");
    } else {
      texts += svg::text({box.left + width / 2, y}, words[i], "middle");
    }
  }
  return leaders + dots + texts;
}

std::string scatter_svg(const Scatter& scatter, const models::WordVectors& vectors,
                        std::string_view title) {
  std::vector<std::string> words;
  for (Index row = 0; row < vectors.size(); ++row)
    words.push_back(shortened(printable(vectors.word(row)), longest_label));
  if (vectors.size() > most_plotted_words) {
    const auto plot = frame(scatter, svg::plot_area(1500, 1300));
    return document(plot, title, draw_crowd(scatter, words, plot));
  }
  for (Index width = std::max<Index>(800, 600 + 4 * vectors.size());; width += 200) {
    const auto plot = frame(scatter, svg::plot_area(width, width * 0.75));
    std::vector<svg::Label> labels;
    labels.reserve(words.size());
    for (std::size_t i = 0; i < words.size(); ++i)
      labels.push_back(
          {plot.at(scatter.xy[2 * i], scatter.xy[2 * i + 1]), svg::text_width(words[i]) + 2});
    if (svg::place_labels(labels, plot.area))
      return document(plot, title, draw(scatter, labels, words));
  }
}

}  // namespace

std::string embeddings_svg(const models::WordVectors& vectors, std::span<const Index> rows,
                           std::string_view title) {
  std::vector<Index> shown(rows.begin(), rows.end());
  std::erase_if(shown, [&](Index row) { return !nn::kernels::all_finite(vectors.row(row)); });
  return scatter_svg(flatten(vectors.gather(shown), vectors.dimensions()), vectors.chosen(shown),
                     title);
}

std::string tsne_svg(const models::WordVectors& vectors, const models::TsneMap& map,
                     std::string_view title) {
  return scatter_svg(
      {.xy = map.places, .x_name = "", .y_name = "", .clusters = map.clusters, .order = map.order},
      vectors, title);
}

}  // namespace cli
