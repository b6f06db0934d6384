#include "apps/train/progress_bar.hpp"

namespace cli {
namespace {

std::string rounded(double count) {
  if (count >= 1e6) return fmt::format("{:.1f}M", count / 1e6);
  return count >= 1e3 ? fmt::format("{:.1f}k", count / 1e3) : fmt::format("{:.0f}", count);
}

}  // namespace

std::string duration_text(double seconds) {
  if (seconds < 100) return fmt::format("{:.{}f} s", seconds, seconds < 0.995 ? 2 : 0);
  return seconds < 6000 ? fmt::format("{:.0f} min", seconds / 60)
                        : fmt::format("{:.1f} hours", seconds / 3600);
}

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
  const nn::Index epochs = training.planned_epochs();
  const models::Engine::Facts& engine = training.engine().facts();
  const nn::Progress& now = training.progress();
  if (training.config().training.refits && training.config().training.patience)
    return show(fmt::format("{}  epoch {}{}  loss {:.4f}", bar(share), now.epoch + 1,
                            epochs == 0 ? " of the trial" : fmt::format("/{}", epochs),
                            now.loss()));

  show(fmt::format(
      "{}  epoch {}/{}  loss {:.4f}  {} {}/s  {} left", bar(share), now.epoch + 1, epochs,
      now.loss(), rounded(shares_per_second * static_cast<double>(epochs * engine.units_per_epoch)),
      engine.unit, duration_text(std::ceil((1 - share) / shares_per_second))));
}

}  // namespace cli
