#include "models/query/slips.hpp"

#include <algorithm>

#include "models/io/unicode.hpp"

namespace models {
namespace {

// A shorter word is one slip away from others by chance.
constexpr std::size_t shortest_word = 5;

// Hardly anyone mistypes a rarer word, and each takes some ten entries.
constexpr Index most_words = 100'000;

// Of the word itself, and of the word without each of its characters.
std::vector<std::size_t> shortened_hashes(std::string_view word) {
  const std::hash<std::string_view> hash;
  std::vector<std::size_t> hashes{hash(word)};
  std::string shortened;
  for (std::string_view rest = word; !rest.empty();) {
    shortened = word.substr(0, word.size() - rest.size());
    take_character(rest);
    hashes.push_back(hash(shortened += rest));
  }
  return hashes;
}

}  // namespace

Slips::Slips(const WordVectors& vectors)
    : rows_(frequent_words(vectors.vocabulary().first(vectors.size()), most_words)) {
  for (Id place = 0; place < std::ssize(rows_); ++place) {
    for (const std::size_t hash : shortened_hashes(vectors.word(rows_[place])))
      entries_.emplace_back(hash, place);
  }
  std::ranges::sort(entries_);
}

std::optional<Index> Slips::original_of(std::string_view word) const {
  const std::vector<std::size_t> hashes = shortened_hashes(word);
  if (hashes.size() - 1 < shortest_word) return std::nullopt;
  std::size_t best = rows_.size();
  for (const std::size_t hash : hashes) {
    const auto found = std::ranges::lower_bound(entries_, std::pair(hash, Id{0}));
    if (found != entries_.end() && found->first == hash)
      best = std::min<std::size_t>(best, found->second);
  }
  return best < rows_.size() ? std::optional(rows_[best]) : std::nullopt;
}

}  // namespace models
