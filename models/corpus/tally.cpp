#include "models/corpus/tally.hpp"

#include <absl/hash/hash.h>

#include <bit>
#include <cstring>
#include <limits>
#include <utility>

#include "nn/base/error.hpp"

namespace models {
namespace {

constexpr std::size_t longest_short = 15;

}  // namespace

inline void Tally::set_key(Key& key, std::string_view word) {
  if (word.size() <= longest_short) {
    word.copy(key.data(), word.size());
  } else {
    const std::size_t hash = absl::HashOf(word);
    std::memcpy(key.data(), &hash, sizeof hash);
  }
  key.back() = static_cast<char>(std::min(word.size(), longest_short + 1));
}

inline std::size_t Tally::home(const Key& key) const {
  const auto [front, back] = std::bit_cast<std::array<std::uint64_t, 2>>(key);
  return absl::HashOf(front, back) & (slots_.size() - 1);
}

inline std::size_t Tally::place(const Key& key, std::string_view text) const {
  for (std::size_t at = home(key);; at = (at + 1) & (slots_.size() - 1)) {
    const Slot& slot = slots_[at];
    const bool same_key = std::memcmp(slot.key.data(), key.data(), sizeof key) == 0;
    if (same_key && (text.size() <= longest_short || word(slot.id) == text)) return at;
    if (slot.id < 0) return at;
  }
}

nn::Id Tally::insert(const Key& key, std::string_view text) {
  if (size() == std::numeric_limits<nn::Id>::max()) {
    throw nn::Error("the corpus has more than {} distinct tokens", nn::with_commas(size()));
  }
  if (2 * size() >= std::ssize(slots_)) {
    for (const Slot& old : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
      if (old.id >= 0) slots_[place(old.key, word(old.id))] = old;
    }
  }
  const nn::Id id = size();
  slots_[place(key, text)] = {key, id};
  letters_ += text;
  ends_.push_back(std::ssize(letters_));
  return id;
}

inline nn::Id Tally::add(const Key& key, std::string_view word) {
  const nn::Id known = slots_[place(key, word)].id;
  return known >= 0 ? known : insert(key, word);
}

nn::Id Tally::add(std::string_view word) {
  Key key{};
  set_key(key, word);
  return add(key, word);
}

std::optional<nn::Id> Tally::find(std::string_view word) const {
  Key key{};
  set_key(key, word);
  const nn::Id id = slots_[place(key, word)].id;
  return id < 0 ? std::nullopt : std::optional(id);
}

void Tally::queue(std::string_view word) {
  Slot& entry = queue_.emplace_back();
  set_key(entry.key, word);
  entry.id = static_cast<nn::Id>(word.size());
  if (word.size() > longest_short) queued_letters_ += word;
}

void Tally::add_queued(std::vector<nn::Id>& ids) {
  for (const Slot& entry : queue_) __builtin_prefetch(&slots_[home(entry.key)]);
  ids.clear();
  const char* letters = queued_letters_.data();
  for (const auto& [key, length] : queue_) {
    const auto size = static_cast<std::size_t>(length);
    ids.push_back(add(
        key, {size <= longest_short ? key.data() : std::exchange(letters, letters + size), size}));
  }
  queue_.clear();
  queued_letters_.clear();
}

}  // namespace models
