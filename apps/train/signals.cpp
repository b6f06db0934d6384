#include "apps/train/signals.hpp"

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

StopSignals::StopSignals() { handle_stops(ask_to_stop); }
StopSignals::~StopSignals() { handle_stops(SIG_DFL); }
bool StopSignals::stop_was_asked() const { return stop_asked; }

}  // namespace cli
