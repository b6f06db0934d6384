#include "apps/train/checkpoints.hpp"

#include <atomic>
#include <csignal>

namespace cli {
namespace {

std::atomic<bool> stop_asked = false;

void ask_to_stop(int /*signal*/) { stop_asked = true; }

void handle_stops(void (*handler)(int)) {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    // Under nohup a hang-up is ignored, and should stay so.
    if (std::signal(signal, handler) == SIG_IGN && signal == SIGHUP) std::signal(signal, SIG_IGN);
  }
}

}  // namespace

Checkpoints::Checkpoints(models::Training& training, nn::Path path)
    : training_(training),
      path_(std::move(path)),
      // Until a save has been timed, a guess: weights and optimizer state at 300 MB/s.
      seconds_to_save_(static_cast<double>(training.model().count_params()) *
                       (training.graph() ? 12 : 4) / 3e8) {
  handle_stops(ask_to_stop);
}

Checkpoints::~Checkpoints() { handle_stops(SIG_DFL); }

bool Checkpoints::stop_was_asked() { return stop_asked; }

void Checkpoints::save() {
  if (path_.empty()) return;
  const Stopwatch saving;
  nn::OutputFile file(path_);
  training_.checkpoint().write(file);
  file.commit();
  seconds_to_save_ = saving.seconds();
  since_saved_ = {};
}

void Checkpoints::save_if_due() {
  const double interval = training_.config().training.checkpoint_seconds.value_or(
      std::max(30.0, 50 * seconds_to_save_));
  if (since_saved_.seconds() >= interval) save();
}

}  // namespace cli
