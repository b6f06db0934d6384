#include "models/corpus/event_log.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "models/io/numbers.hpp"
#include "models/io/unicode.hpp"

namespace models {

bool is_basket(std::span<const nn::Index> ends) {
  nn::Index longest = 0;
  for (nn::Index start = 0; const nn::Index end : ends)
    longest = std::max(longest, end - std::exchange(start, end));
  return longest > 1 && 2 * longest > ends.back();
}

bool EventLog::add(const std::vector<std::string>& items, const Record& record,
                   const std::string& file) {
  // All anonymous visitors must not become one session.
  if (items.empty() || std::ranges::any_of(record.keys, is_missing)) return false;
  Event event{};
  std::span<const std::string> keys = record.keys;
  if (options_.order_by) {
    const long double time = time_of(trim(keys.back()), record, file);
    event.whole_time = static_cast<std::int64_t>(std::floor(time));
    event.billionths = static_cast<std::int32_t>(std::lround((time - std::floor(time)) * 1e9));
    keys = keys.first(keys.size() - 1);
  }
  std::uint64_t share = 1;
  for (const std::string& key : keys) {
    const std::string name = plain_id(trim(key));
    event.session = nn::checksum(name, event.session);
    share = nn::checksum(name, share);
  }
  for (const std::string& item : items) {
    if (!options_.order_by && options_.keeps_row_order) event.whole_time = size_;
    event.item = items_.add(item);
    shares_[share % shares_.size()].push_back(event);
    ++size_;
  }
  return true;
}

long double EventLog::time_of(std::string_view cell, const Record& record,
                              const std::string& file) {
  const auto date = parse_date(cell, options_.time_format);
  if (!date && options_.time_format)
    throw nn::Error("{} line {}: the time \"{:.40}\" does not have the corpus.time_format \"{}\"",
                    file, record.line, cell, *options_.time_format);
  const long double time = date ? *date : parse_long_number(cell).value_or(NAN);
  if (!(std::abs(time) < 9e18L)) {
    throw nn::Error(
        "{} line {}: the time \"{:.40}\" is neither a number such as 1709301909.5 nor an ISO date "
        "such as 2024-03-01 14:05:09; set corpus.time_format, such as \"%d/%m/%Y %H:%M\"",
        file, record.line, cell);
  }
  if (has_dates_.value_or(date.has_value()) != date.has_value())
    throw nn::Error("{} line {}: the times mix numbers and dates, as \"{:.40}\" shows", file,
                    record.line, cell);
  has_dates_ = date.has_value();
  return time;
}

void EventLog::drain(const std::function<void(const Session&)>& sink) {
  const auto moment = [](const Event& event) {
    return std::tuple(event.session, event.whole_time, event.billionths);
  };
  // It is drawn anew for each session and time, so that no order of the names can be learned.
  const auto lot = [&](const Event& event) {
    const auto time = static_cast<std::uint64_t>(event.whole_time) + event.billionths;
    return nn::checksum(items_.word(event.item), event.session + time);
  };
  Session session;
  for (std::deque<Event>& share : shares_) {
    std::ranges::sort(share, [&](const Event& a, const Event& b) {
      return moment(a) != moment(b) ? moment(a) < moment(b) : lot(a) < lot(b);
    });
    while (!share.empty()) {
      const Event event = share.front();
      share.pop_front();
      session.items.emplace_back(items_.word(event.item));
      if (!share.empty() && moment(share.front()) == moment(event)) continue;
      session.ends.push_back(std::ssize(session.items));
      if (!share.empty() && share.front().session == event.session) continue;
      sink(session);
      session.items.clear();
      session.ends.clear();
    }
  }
}

}  // namespace models
