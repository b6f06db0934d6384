#include "models/corpus/event_log.hpp"

#include <algorithm>
#include <cmath>

#include "models/io/numbers.hpp"
#include "models/io/unicode.hpp"

namespace models {
namespace {

// As R, pandas and databases write it. All anonymous visitors must not become one session.
bool is_missing(std::string_view cell) {
  constexpr std::array<std::string_view, 11> marks{"",    "NA",   "N/A",  "<NA>", "NaN", "nan",
                                                   "NaT", "None", "NULL", "null", "\\N"};
  return std::ranges::count(marks, trim(cell)) > 0;
}

}  // namespace

bool EventLog::add(const std::vector<std::string>& items, const Record& record,
                   const std::string& file) {
  if (items.empty() || std::ranges::any_of(record.keys, is_missing)) return false;
  Event event{0, 1, 0, 0};
  std::span<const std::string> keys = record.keys;
  if (options_.order_by) {
    event.time = time_of(trim(keys.back()), record, file);
    keys = keys.first(keys.size() - 1);
  }
  for (const std::string& key : keys) {
    std::string_view name = trim(key);
    // pandas writes 17 as 17.0 in any file in which the column has a gap.
    if (name.ends_with(".0") && parse_number(name)) name.remove_suffix(2);
    event.session = nn::checksum(name, event.session);
    event.session_check = static_cast<std::uint32_t>(nn::checksum(name, event.session_check));
  }
  for (const std::string& item : items) {
    if (!options_.order_by && options_.keeps_row_order) event.time = static_cast<double>(size_);
    event.item = items_.add(item);
    shares_[event.session % shares_.size()].push_back(event);
    ++size_;
  }
  return true;
}

double EventLog::time_of(std::string_view cell, const Record& record, const std::string& file) {
  const std::optional<double> date = parse_date(cell);
  const double time = date ? *date : parse_number(cell).value_or(NAN);
  if (!std::isfinite(time)) {
    throw nn::Error(
        "{} line {}: the time \"{:.40}\" is neither a number such as 1709301909.5 nor an ISO date "
        "such as 2024-03-01 14:05:09",
        file, record.line, cell);
  }
  if (has_dates_.value_or(date.has_value()) != date.has_value())
    throw nn::Error("{} line {}: the times mix numbers and dates, as \"{:.40}\" shows", file,
                    record.line, cell);
  has_dates_ = date.has_value();
  return time;
}

void EventLog::drain(const std::function<void(const std::vector<std::string>&)>& sink) {
  const auto session_of = [](const Event& event) {
    return std::pair(event.session, event.session_check);
  };
  const auto is_before = [&](const Event& a, const Event& b) {
    if (session_of(a) != session_of(b)) return session_of(a) < session_of(b);
    if (a.time != b.time) return a.time < b.time;
    // Shorter names first, so that numbers are in their order.
    const std::string_view first = items_.word(a.item);
    const std::string_view second = items_.word(b.item);
    return std::pair(first.size(), first) < std::pair(second.size(), second);
  };
  std::vector<std::string> session;
  for (std::deque<Event>& share : shares_) {
    std::ranges::sort(share, is_before);
    while (!share.empty()) {
      session.clear();
      for (const auto present = session_of(share.front());
           !share.empty() && session_of(share.front()) == present; share.pop_front())
        session.emplace_back(items_.word(share.front().item));
      sink(session);
    }
  }
}

}  // namespace models
