#include "models/corpus/stop_filter.hpp"

#include <ranges>
#include <sstream>

namespace models {

StopFilter::StopFilter(const std::vector<std::string>& entries, Tally& words,
                       const TokenizerOptions& rules) {
  const auto is_sequence = [&](const std::string& entry) {
    return !rules.has_items() && entry.find(' ') != std::string::npos;
  };
  for (const std::string& entry : entries) {
    if (!is_sequence(entry)) words.add(entry);
  }
  singles_ = words.size();
  for (const std::string& entry : entries) {
    if (!is_sequence(entry)) continue;
    auto& sequence = sequences_.emplace_back();
    std::istringstream parts(entry);
    for (std::string part; std::getline(parts, part, ' ');) sequence.push_back(words.add(part));
    longest_ = std::max(longest_, sequence.size());
  }
  words_ = words.size();
}

void StopFilter::hold(nn::Id id) {
  held_.push_back({id, is_single(id)});
  if (id >= words_) return;
  for (const auto& sequence : sequences_) {
    if (sequence.back() != id || sequence.size() > held_.size()) continue;
    const std::ranges::subrange last(held_.end() - std::ssize(sequence), held_.end());
    if (!std::ranges::equal(last, sequence, {}, &Held::id)) continue;
    for (Held& one : last) one.is_stopped = true;
  }
}

std::vector<nn::Id> StopFilter::kept(std::vector<nn::Id> ids) const {
  ids.push_back(-1);
  std::vector<nn::Id> rest;
  StopFilter(*this).pass(ids, [&](nn::Id id, bool is_stopped) {
    if (id >= 0 && !is_stopped) rest.push_back(id);
  });
  return rest;
}

}  // namespace models
