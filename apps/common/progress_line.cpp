#include "apps/common/progress_line.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <utility>

#include "apps/common/terminal.hpp"

namespace cli {
namespace {

int terminal_width() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

ProgressLine::ProgressLine(bool quiet) : quiet_(quiet), redraws_(is_lively_terminal(stderr)) {}

std::string ProgressLine::bar(double share) const {
  std::string text;
  constexpr int cells = 12;
  for (int cell = 0; redraws_ && cell < cells; ++cell) text += cell < share * cells ? "█" : "░";
  return fmt::format("{}{:4.0f}%", text, 100 * share);
}

bool ProgressLine::is_due() { return !quiet_ && since_shown_.seconds() >= (redraws_ ? 0.1 : 5); }

// Progress is not worth failing a run for, so these writes go unchecked.
void ProgressLine::show(const std::string& line) {
  since_shown_ = {};
  if (display_) return display_(line);
  std::fputs(
      (redraws_ ? "\r" + shortened(line, terminal_width() - 1) + "\x1b[K" : line + "\n").c_str(),
      stderr);
  is_drawn_ = redraws_;
}

void ProgressLine::clear() {
  if (std::exchange(is_drawn_, false)) std::fputs("\r\x1b[K", stderr);
}

}  // namespace cli
