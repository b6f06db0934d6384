#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "apps/common/terminal.hpp"
#include "apps/pictures/labels.hpp"
#include "apps/pictures/pictures.hpp"
#include "models/vectors/pca.hpp"

namespace cli {
namespace {
using nn::Index;

constexpr int longest_label = 24;

struct Scatter {
  std::vector<float> xy;
  std::string x_name;
  std::string y_name;  // None where height only keeps the words apart.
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
    return {xy, "dimension 1", ""};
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
  if (!scatter.y_name.empty()) per_pixel[0] = per_pixel[1] = std::max(per_pixel[0], per_pixel[1]);
  const auto axis = [&](int side, const std::string& name) {
    const double half = per_pixel[side] > 0 ? per_pixel[side] * pixels[side] / 2
                                            : std::max(1.0, std::abs(middle[side]));
    return svg::Axis{middle[side] - half, middle[side] + half, name};
  };
  return {area, axis(0, scatter.x_name), axis(1, scatter.y_name)};
}

std::string draw(std::span<const svg::Label> labels, std::span<const std::string> words) {
  std::string leaders;
  std::string dots;
  std::string texts;
  for (std::size_t i = 0; i < labels.size(); ++i) {
    const auto& [dot, width, box, leader] = labels[i];
    if (leader) leaders += svg::line(dot, *leader, "leader");
    dots += fmt::format("<circle class=\"dot c0\" cx=\"{:.1f}\" cy=\"{:.1f}\" r=\"{}\"/>\n", dot.x,
                        dot.y, svg::dot_radius);
    // The width is a guess, so the text holds on to the end of the box that faces its dot.
    const double y = box.top + box.height() / 2;
    if (box.left >= dot.x) {
      texts += svg::text({box.left + 1, y}, words[i], "start");
    } else if (box.right <= dot.x) {
      texts += svg::text({box.right - 1, y}, words[i], "end");
    } else {
      texts += svg::text({box.left + width / 2, y}, words[i], "middle");
    }
  }
  return leaders + dots + texts;
}

}  // namespace

std::string embeddings_svg(const models::WordVectors& vectors, std::span<const Index> rows,
                           std::string_view title) {
  std::vector<Index> shown;
  std::vector<std::string> words;
  for (const Index row : rows.first(std::min(std::ssize(rows), most_plotted_words))) {
    if (!models::all_finite(vectors.row(row))) continue;
    shown.push_back(row);
    words.push_back(shortened(printable(vectors.word(row)), longest_label));
  }
  const auto scatter = flatten(vectors.gather(shown), vectors.dimensions());

  for (Index width = std::max<Index>(800, 600 + 4 * std::ssize(shown));; width += 200) {
    const auto plot = frame(scatter, svg::plot_area(width, width * 0.75));
    std::vector<svg::Label> labels;
    labels.reserve(words.size());
    for (std::size_t i = 0; i < words.size(); ++i) {
      labels.push_back(
          {plot.at(scatter.xy[2 * i], scatter.xy[2 * i + 1]), svg::text_width(words[i]) + 2});
    }
    if (svg::place_labels(labels, plot.area)) return document(plot, title, draw(labels, words));
  }
}

}  // namespace cli
