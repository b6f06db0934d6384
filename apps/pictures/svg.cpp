#include "apps/pictures/svg.hpp"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "apps/common/terminal.hpp"

namespace cli::svg {
namespace {

constexpr Box margins{72, 48, 24, 54};

// The page has its own background, so it is readable even where the site's theme is not the
// browser's. Every rule is scoped, so a picture can stand inline in HTML.
constexpr std::string_view style_sheet = R"(<style>
.wordloom{font:12px Helvetica,Arial,"Liberation Sans",sans-serif}
.wordloom .page{fill:#fff;stroke:#d1d9e0}
.wordloom text{fill:#1f2328}
.wordloom .title{font-size:16px;font-weight:600}
.wordloom .label{stroke:#fff;stroke-width:3;stroke-linejoin:round;paint-order:stroke}
.wordloom .quiet{fill:#59636e}
.wordloom .grid{stroke:#eaeef2}
.wordloom .leader{stroke:#9aa4af;stroke-width:.7}
.wordloom .dot{fill:currentColor;fill-opacity:.85}
.wordloom .curve{fill:none;stroke:currentColor;stroke-width:2;stroke-linejoin:round}
.wordloom .level{stroke:currentColor;stroke-width:1.3;stroke-dasharray:5 4}
.wordloom .c0{color:#0969da}.wordloom .c1{color:#d1570a}.wordloom .c2{color:#1a7f37}
.wordloom .c3{color:#8250df}.wordloom .c4{color:#bf3989}
@media(prefers-color-scheme:dark){
.wordloom .page{fill:#0d1117;stroke:#3d444d}
.wordloom text{fill:#e6edf3}
.wordloom .label{stroke:#0d1117}
.wordloom .quiet{fill:#9198a1}
.wordloom .grid{stroke:#21262d}
.wordloom .leader{stroke:#656c76}
.wordloom .c0{color:#4493f8}.wordloom .c1{color:#f0883e}.wordloom .c2{color:#3fb950}
.wordloom .c3{color:#ab7df8}.wordloom .c4{color:#db61a2}}
</style>
)";

// Multiples of 1, 2 or 5 times a power of ten, at least 60 pixels apart.
std::vector<double> ticks(const Axis& axis, double pixels) {
  const double least = std::max((axis.high - axis.low) * 60 / pixels, axis.counts ? 1.0 : 0.0);
  const double power = std::pow(10, std::floor(std::log10(least)));
  double step = power;
  for (const int factor : {2, 5, 10}) step = step < least ? power * factor : step;
  std::vector<double> values;
  const double first = std::ceil(axis.low / step);
  for (int i = 0; !axis.name.empty() && i < 100 && (first + i) * step <= axis.high; ++i) {
    values.push_back((first + i) * step);
  }
  return values;
}

std::string axes(const Plot& plot) {
  const Box& area = plot.area;
  std::string marks;
  for (const double value : ticks(plot.x, area.width())) {
    const double x = plot.at(value, 0).x;
    marks += line({x, area.top}, {x, area.bottom}, "grid");
    marks += text({x, area.bottom + 13}, fmt::format("{:.7g}", value), "middle", "quiet");
  }
  for (const double value : ticks(plot.y, area.height() * 1.5)) {
    const double y = plot.at(0, value).y;
    marks += line({area.left, y}, {area.right, y}, "grid");
    marks += text({area.left - 7, y}, fmt::format("{:.7g}", value), "end", "quiet");
  }
  const Point centre{area.left + area.width() / 2, area.top + area.height() / 2};
  return marks + text({centre.x, area.bottom + 35}, plot.x.name, "middle", "quiet") +
         "<g transform=\"rotate(-90)\">" + text({-centre.y, 18}, plot.y.name, "middle", "quiet") +
         "</g>\n";
}

}  // namespace

Point Plot::at(double x_value, double y_value) const {
  return {area.left + (x_value - x.low) / (x.high - x.low) * area.width(),
          area.bottom - (y_value - y.low) / (y.high - y.low) * area.height()};
}

Box plot_area(double width, double height, double extra_top) {
  return {margins.left, margins.top + extra_top, width - margins.right, height - margins.bottom};
}

std::string document(const Plot& plot, std::string_view title, std::string_view marks) {
  const double width = plot.area.right + margins.right;
  const double height = plot.area.bottom + margins.bottom;
  const auto heading = shortened(printable(title), static_cast<int>(plot.area.width() / 9));
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" class="wordloom" role="img" width="{0:.0f}" height="{1:.0f}" viewBox="0 0 {0:.0f} {1:.0f}">
<title>{2}</title>
{3}<rect class="page" x=".5" y=".5" width="{4:.0f}" height="{5:.0f}" rx="6"/>
{6}{7}{8}</svg>
)",
      width, height, escaped(title), style_sheet, width - 1, height - 1,
      text({margins.left, 26}, heading, "start", "title"), axes(plot), marks);
}

std::string escaped(std::string_view text) {
  return absl::StrReplaceAll(
      printable(text),
      {{"<", "&#60;"}, {">", "&#62;"}, {"&", "&#38;"}, {"\"", "&#34;"}, {"'", "&#39;"}});
}

std::string text(Point at, std::string_view words, std::string_view anchor,
                 std::string_view style) {
  return fmt::format("<text class=\"{}\" x=\"{:.1f}\" y=\"{:.1f}\" text-anchor=\"{}\">{}</text>\n",
                     style, at.x, at.y + 4, anchor, escaped(words));
}

std::string line(Point from, Point to, std::string_view style) {
  return fmt::format("<path class=\"{}\" d=\"M{:.1f} {:.1f}L{:.1f} {:.1f}\"/>\n", style, from.x,
                     from.y, to.x, to.y);
}

double text_width(std::string_view words) {
  double width = 7.2 * display_width(words);
  for (const char byte : words) {
    if (std::string_view("fijlrt.,:;'!|I -").find(byte) != std::string_view::npos) width -= 3;
    if (std::string_view("mwMW@%").find(byte) != std::string_view::npos) width += 3;
    if (byte >= 'A' && byte <= 'Z') width += 1.8;
    if ((byte & 0xc0) == 0xc0) width += 1;  // Beyond ASCII, letters tend to be wider.
  }
  return width;
}

}  // namespace cli::svg
