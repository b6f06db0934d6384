#include "apps/train/progress_bar.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <utility>

#include "apps/common/terminal.hpp"

namespace cli {
namespace {

std::string rounded(double count) {
  if (count >= 1e6) return fmt::format("{:.1f}M", count / 1e6);
  return count >= 1e3 ? fmt::format("{:.1f}k", count / 1e3) : fmt::format("{:.0f}", count);
}

int terminal_width() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

std::string duration_text(double seconds) {
  if (seconds < 100) return fmt::format("{:.{}f} s", seconds, seconds < 0.995 ? 2 : 0);
  return seconds < 6000 ? fmt::format("{:.0f} min", seconds / 60)
                        : fmt::format("{:.1f} hours", seconds / 3600);
}

ProgressBar::ProgressBar(bool quiet) : quiet_(quiet), redraws_(is_lively_terminal(stderr)) {}

void ProgressBar::reading(nn::Index tokens) {
  if (is_due()) show(fmt::format("reading: {} tokens", rounded(static_cast<double>(tokens))));
}

void ProgressBar::training(const models::Training& training) {
  if (share_at_start_ < 0) {
    share_at_start_ = training.share_done();
    since_start_ = {};
    return;
  }
  if (!is_due()) return;
  const double share = training.share_done();
  const double shares_per_second = (share - share_at_start_) / since_start_.seconds();
  const nn::Index epochs = *training.config().training.epochs;
  const models::Engine::Facts& engine = training.engine().facts();

  std::string bar;
  constexpr int cells = 12;
  for (int cell = 0; redraws_ && cell < cells; ++cell) bar += cell < share * cells ? "█" : "░";
  show(
      fmt::format("{}{:4.0f}%  epoch {}/{}  loss {:.4f}  {} {}/s  {} left", bar, 100 * share,
                  training.progress().epoch + 1, epochs, training.progress().loss(),
                  rounded(shares_per_second * static_cast<double>(epochs * engine.units_per_epoch)),
                  engine.unit, duration_text(std::ceil((1 - share) / shares_per_second))));
}

bool ProgressBar::is_due() { return !quiet_ && since_shown_.seconds() >= (redraws_ ? 0.1 : 5); }

// Progress is not worth failing a run for, so these writes go unchecked.
void ProgressBar::show(const std::string& line) {
  std::fputs(
      (redraws_ ? "\r" + shortened(line, terminal_width() - 1) + "\x1b[K" : line + "\n").c_str(),
      stderr);
  is_drawn_ = redraws_;
  since_shown_ = {};
}

void ProgressBar::clear() {
  if (std::exchange(is_drawn_, false)) std::fputs("\r\x1b[K", stderr);
}

}  // namespace cli
