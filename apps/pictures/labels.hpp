// Finding room for the labels of a scatter plot.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "apps/pictures/svg.hpp"

namespace cli::svg {

constexpr double dot_radius = 3.2;

struct Label {
  Point dot;
  double width;
  Box box{};
  std::optional<Point> leader{};  ///< Where a line from the dot ends, if the box is not beside it.
};

/// Gives each label a box inside `area` that covers no other and no dot, as near its own dot as it
/// can. Earlier labels get the better places. Returns false if the area is too small.
bool place_labels(std::span<Label> labels, const Box& area);

}  // namespace cli::svg
