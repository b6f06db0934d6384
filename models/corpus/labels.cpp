#include "models/corpus/labels.hpp"

#include <absl/strings/str_split.h>

#include <map>
#include <set>

#include "models/io/unicode.hpp"
#include "nn/core/random.hpp"

namespace models {
namespace {

// What a cell such as "drama|comedy" or "['drama', 'comedy']" lists.
std::vector<std::string> listed_labels(const std::string& label) {
  std::vector<std::string> parts =
      absl::StrSplit(label, absl::ByAnyChar(",;|[]'\""), absl::SkipWhitespace());
  for (std::string& part : parts) part = std::string(trim(part));
  return parts;
}

}  // namespace

Vocabulary count_labels(const std::vector<std::string>& labels) {
  std::map<std::string, Index> counts;
  for (const std::string& label : labels) ++counts[label];
  std::vector<std::string> names = nn::names_in(counts);
  std::ranges::sort(names, {}, [&](const auto& name) { return std::pair(-counts[name], name); });
  std::vector<Index> numbers;
  for (const std::string& name : names) numbers.push_back(counts[name]);
  return Vocabulary(std::move(names), std::move(numbers));
}

void check_labels(const Vocabulary& labels) {
  if (labels.size() == 1)
    throw nn::Error("every row has the label \"{:.100}\", and a classifier needs two or more",
                    labels.word(0));
  const Index rows = std::reduce(labels.counts().begin(), labels.counts().end());
  if (const Index lone = std::ranges::count(labels.counts(), 1); 2 * lone > rows)
    throw nn::Error(
        "{} of the {} rows have a label of their own, such as \"{:.40}\": set corpus.label to a "
        "column whose values many rows share",
        nn::with_commas(lone), nn::with_commas(rows), labels.words().back());

  // "Food, Drink" is one label, unless both of its parts are labels too.
  std::set<std::string> single;
  for (const std::string& label : labels.words()) {
    if (const auto parts = listed_labels(label); parts.size() == 1) single.insert(parts[0]);
  }
  for (const std::string& label : labels.words()) {
    const auto parts = listed_labels(label);
    const bool is_printed_list = label.starts_with("['") || label.starts_with("[\"");
    if (parts.size() > 1 && (is_printed_list || std::ranges::all_of(parts, [&](auto& one) {
                               return single.contains(one);
                             })))
      throw nn::Error(
          "a row has several labels, \"{:.100}\", and a classifier takes one: keep one for each "
          "row, or train a classifier for each label",
          label);
  }
}

void shuffle_records(Scan& scan, Index seed) {
  struct Place {
    std::uint64_t hash;
    std::string label;
    Range tokens;
  };
  std::vector<std::uint64_t> hashes;  // Of the words themselves, since their ids vary.
  for (Id id = 0; id < scan.words.size(); ++id) hashes.push_back(nn::checksum(scan.words.word(id)));
  std::vector<Place> places;
  Index start = 0;
  Index record = 0;
  scan.for_each_record([&](std::span<const Id> ids) {
    std::string label = std::move(scan.labels.at(record++));
    if (ids.empty()) return;
    std::uint64_t hash = 0;
    for (const Id id : ids) hash = 31 * hash + hashes[id];
    places.push_back({hash, std::move(label), {start, start + std::ssize(ids)}});
    start += std::ssize(ids) + 1;
  });
  const auto by_hash = [](const Place& one) { return std::tie(one.hash, one.label); };
  std::ranges::sort(places, {}, by_hash);

  // The copies of a text stay together, or the held-out ones would be known by heart. A text that
  // is over a hundredth of the rows is simply common, and is spread.
  const nn::Random random = nn::Random(seed).fork(nn::checksum("records"));
  for (auto first = places.begin(); first != places.end();) {
    const auto last = std::find_if(first, places.end(),
                                   [&](const Place& one) { return one.hash != first->hash; });
    const bool is_common = 100 * (last - first) > std::ssize(places);
    for (std::uint64_t copy = 0; first != last; ++first)
      first->hash = random.at(first->hash + (is_common ? copy++ : 0));
  }
  std::ranges::sort(places, {}, by_hash);

  constexpr Id record_end = -2;
  Spool shuffled;
  std::vector<Id> ids;
  scan.labels.clear();
  for (Place& place : places) {
    ids.resize(place.tokens.size());
    scan.spool.read(place.tokens.first, ids);
    for (const Id id : ids) shuffled.push(id);
    shuffled.push(record_end);
    scan.labels.push_back(std::move(place.label));
  }
  shuffled.flush();
  scan.spool = std::move(shuffled);
  scan.leading_records = 0;
  scan.notes.unlabelled_rows += record - std::ssize(places);
}

}  // namespace models
