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

std::u32string characters_of(std::string_view word) {
  std::u32string characters;
  while (!word.empty()) characters += static_cast<char32_t>(take_character(word));
  return characters;
}

bool are_one_slip_apart(std::u32string_view a, std::u32string_view b) {
  for (; !a.empty() && b.starts_with(a.front()); a.remove_prefix(1)) b.remove_prefix(1);
  for (; !a.empty() && b.ends_with(a.back()); a.remove_suffix(1)) b.remove_suffix(1);
  const bool is_swap = a.size() == 2 && b.size() == 2 && a[0] == b[1] && a[1] == b[0];
  return is_swap || (a.size() <= 1 && b.size() <= 1);
}

}  // namespace

Slips::Slips(const WordVectors& vectors)
    : vectors_(vectors),
      rows_(frequent_words(vectors.vocabulary().first(vectors.size()), most_words)) {
  for (Id place = 0; place < std::ssize(rows_); ++place) {
    for (const std::size_t hash : shortened_hashes(vectors.word(rows_[place])))
      entries_.emplace_back(hash, place);
  }
  std::ranges::sort(entries_);
}

std::optional<Index> Slips::original_of(std::string_view word) const {
  const std::u32string typed = characters_of(word);
  if (typed.size() < shortest_word) return std::nullopt;
  std::size_t best = rows_.size();
  for (const std::size_t hash : shortened_hashes(word)) {
    const auto alike = std::ranges::equal_range(entries_, hash, {}, &Entry::first);
    const auto found = std::ranges::find_if(alike, [&](const Entry& entry) {
      return are_one_slip_apart(typed, characters_of(vectors_.word(rows_[entry.second])));
    });
    if (found != alike.end()) best = std::min<std::size_t>(best, found->second);
  }
  return best < rows_.size() ? std::optional(rows_[best]) : std::nullopt;
}

}  // namespace models
