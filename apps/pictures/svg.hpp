// What the pictures share: the page, its axes and its text.
#pragma once

#include <string>
#include <string_view>

namespace cli::svg {

constexpr double line_height = 14;

struct Point {
  double x;
  double y;
};

struct Box {
  double left;
  double top;
  double right;
  double bottom;

  double width() const { return right - left; }
  double height() const { return bottom - top; }
  Box grown(double by) const { return {left - by, top - by, right + by, bottom + by}; }
  bool overlaps(const Box& other) const {
    return left < other.right && other.left < right && top < other.bottom && other.top < bottom;
  }
};

/// The values that one side of a plot spans.
struct Axis {
  double low;
  double high;
  std::string name{};   ///< An axis without one has no ticks either.
  bool counts = false;  ///< Whether ticks stand at whole numbers only.
};

/// The rectangle of a page in which values are drawn.
struct Plot {
  Box area;
  Axis x;
  Axis y;

  Point at(double x_value, double y_value) const;
};

/// The area of a plot on a page of this size, with `extra_top` pixels free under the title.
Box plot_area(double width, double height, double extra_top = 0);

/// The whole document: a title, the plot's axes, and `marks` on top of them.
std::string document(const Plot& plot, std::string_view title, std::string_view marks);

/// Any bytes as XML text that shows them.
std::string escaped(std::string_view text);

/// A line of text, centred on `at` vertically. `anchor` is start, middle or end.
std::string text(Point at, std::string_view words, std::string_view anchor,
                 std::string_view style = "label");
std::string line(Point from, Point to, std::string_view style);

/// A generous guess at a label's width in pixels. The reader's browser chooses the font.
double text_width(std::string_view words);

}  // namespace cli::svg
