// From events in any order to sessions.
#pragma once

#include <array>
#include <deque>

#include "models/corpus/tally.hpp"
#include "models/text/items.hpp"

namespace models {

/// Holds 24 bytes for each event. A session is known by a 96-bit hash of its name, since the names
/// could take more room than the events.
class EventLog {
 public:
  explicit EventLog(const CorpusOptions& options) : options_(options) {}

  /// Returns false, and adds nothing, if the item, the session or the time is missing.
  bool add(const std::vector<std::string>& items, const Record& record, const std::string& file);

  nn::Index size() const { return size_; }

  /// Passes on each session's items by time, and forgets them. Nothing depends on the order of the
  /// rows, unless the options keep it: sessions come by their hash, and equal times by item.
  void drain(const std::function<void(const std::vector<std::string>&)>& sink);

 private:
  struct Event {
    std::uint64_t session;
    std::uint32_t session_check;
    nn::Id item;
    double time;
  };

  double time_of(std::string_view cell, const Record& record, const std::string& file);

  const CorpusOptions& options_;
  Tally items_;
  std::array<std::deque<Event>, 256> shares_;  // By session, so that each sort is short.
  std::optional<bool> has_dates_;
  nn::Index size_ = 0;
};

}  // namespace models
