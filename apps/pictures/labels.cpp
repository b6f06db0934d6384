#include "apps/pictures/labels.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

namespace cli::svg {
namespace {

constexpr double beside = dot_radius + 2.5;  // From a dot's centre to a label without a leader.
constexpr double crossing_cost = 40;         // A detour, in pixels, worth taking to avoid one.
constexpr double no_room = std::numeric_limits<double>::infinity();

Box around(Point point, double by) { return Box{point.x, point.y, point.x, point.y}.grown(by); }

double distance(Point point, const Box& box) {
  const double x = point.x - std::clamp(point.x, box.left, box.right);
  const double y = point.y - std::clamp(point.y, box.top, box.bottom);
  return std::sqrt(x * x + y * y);
}

bool leader_crosses(const Label& label, const Box& box) {
  if (!label.leader) return false;
  const Point a = label.dot;
  const Point b = *label.leader;
  const Box bounds{std::min(a.x, b.x), std::min(a.y, b.y), std::max(a.x, b.x), std::max(a.y, b.y)};
  if (!box.overlaps(bounds)) return false;
  // The line meets the box if the box's centre is no further from it than a corner reaches.
  const Point centre{box.left + box.width() / 2 - a.x, box.top + box.height() / 2 - a.y};
  return std::abs(centre.x * (b.y - a.y) - centre.y * (b.x - a.x)) <=
         (box.width() * bounds.height() + box.height() * bounds.width()) / 2;
}

// The label at some distance and direction from its dot, lying away from it.
Label moved(Label label, double radius, double angle) {
  const Point way{std::cos(angle), -std::sin(angle)};
  const Point end{label.dot.x + radius * way.x, label.dot.y + radius * way.y};
  const double left = end.x - label.width * (1 - std::clamp(way.x * 3, -1.0, 1.0)) / 2;
  const double top = end.y - line_height * (1 - std::clamp(way.y * 1.2, -1.0, 1.0)) / 2;
  label.box = {left, top, left + label.width, top + line_height};
  if (radius > beside) label.leader = end;
  return label;
}

class Layout {
 public:
  Layout(std::span<Label> labels, const Box& area) : labels_(labels), area_(area) {}

  // Tries ever wider rings, until none could beat the best place so far.
  bool place(Label& label, double furthest) {
    double least = no_room;
    Label best = label;
    for (double radius = beside; radius <= std::min(furthest, least);) {
      const int steps = std::clamp(static_cast<int>(radius / 8) * 4, 8, 64);
      for (int step = 0; step < steps; ++step) {
        const double angle = 2 * std::numbers::pi * step / steps;
        const Label trial = moved(label, radius, angle);
        const double cost = radius + std::abs(std::sin(2 * angle)) + obstruction(trial);
        if (cost >= least) continue;
        least = cost;
        best = trial;
      }
      radius += std::max(10.0, radius / 8);
    }
    if (least == no_room) return false;
    placed_.push_back(label = best);
    return true;
  }

 private:
  double obstruction(const Label& trial) const {
    const Box& box = trial.box;
    if (box.left < area_.left || box.right > area_.right) return no_room;
    if (box.top < area_.top || box.bottom > area_.bottom) return no_room;
    const Box spaced{box.left - 3, box.top, box.right + 3, box.bottom};
    if (std::ranges::any_of(placed_, [&](auto& other) { return spaced.overlaps(other.box); })) {
      return no_room;
    }
    int crossings = 0;
    for (const auto& other : labels_) {
      if (box.overlaps(around(other.dot, dot_radius))) return no_room;
      // Without a leader, a label must be nearer to its own dot than to any other.
      const bool own = other.dot.x == trial.dot.x && other.dot.y == trial.dot.y;
      if (!trial.leader && !own && distance(other.dot, box) < beside + 5) return no_room;
      const Box dot = around(other.dot, dot_radius);
      if (leader_crosses(trial, dot) && distance(trial.dot, dot) > 1) ++crossings;
    }
    for (const auto& other : placed_) {
      crossings += int{leader_crosses(trial, other.box)} + int{leader_crosses(other, box)};
    }
    return crossings * crossing_cost;
  }

  std::span<Label> labels_;
  Box area_;
  std::vector<Label> placed_;
};

}  // namespace

bool place_labels(std::span<Label> labels, const Box& area) {
  // Lone dots go first and keep their labels beside them. Crowds then fan out around those.
  Layout layout(labels, area);
  std::vector<Label*> crowded;
  for (auto& label : labels) {
    const auto near = [&](auto& other) { return distance(other.dot, around(label.dot, 0)) < 8; };
    const bool alone = std::ranges::count_if(labels, near) == 1;
    if (!alone || !layout.place(label, beside)) crowded.push_back(&label);
  }
  const double furthest = area.width() + area.height();
  return std::ranges::all_of(crowded, [&](Label* label) { return layout.place(*label, furthest); });
}

}  // namespace cli::svg
