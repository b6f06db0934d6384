// Ctrl-C and its relatives, as a request to stop.
#pragma once

namespace cli {

/// While this exists, Ctrl-C, SIGTERM and a hang-up only ask for a stop.
class StopSignals {
 public:
  StopSignals();
  ~StopSignals();
  StopSignals(const StopSignals&) = delete;
  StopSignals& operator=(const StopSignals&) = delete;

  bool stop_was_asked() const;
};

}  // namespace cli
