// From events in any order to sessions.
#pragma once

#include <array>
#include <deque>

#include "models/corpus/tally.hpp"
#include "models/text/items.hpp"

namespace models {

/// A session's items by time. Those of one time have no order, and are listed in a random one.
struct Session {
  std::vector<std::string> items;
  std::vector<nn::Index> ends;  ///< Of each run of items that have one time.
};

/// Whether most of a session's events have one time, given where the runs of equal times end.
bool is_basket(std::span<const nn::Index> ends);

/// Holds 24 bytes for each event. A session is known by a 72-bit hash of its name, since the names
/// could take more room than the events.
class EventLog {
 public:
  explicit EventLog(const CorpusOptions& options) : options_(options) {}

  /// Returns false, and adds nothing, if the item, the session or the time is missing.
  bool add(const std::vector<std::string>& items, const Record& record, const std::string& file);

  nn::Index size() const { return size_; }

  /// Passes on each session, and forgets it. Nothing depends on the order of the rows, unless the
  /// options keep it: sessions come by their hash, and so do the items of one time.
  void drain(const std::function<void(const Session&)>& sink);

 private:
  struct Event {
    std::uint64_t session;
    std::int64_t whole_time;  // A double would merge nanoseconds.
    std::int32_t billionths;
    nn::Id item;
  };

  long double time_of(std::string_view cell, const Record& record, const std::string& file);

  const CorpusOptions& options_;
  Tally items_;
  std::array<std::deque<Event>, 256> shares_;  // By 8 bits of the hash, so that each sort is short.
  std::optional<bool> has_dates_;
  nn::Index size_ = 0;
};

}  // namespace models
