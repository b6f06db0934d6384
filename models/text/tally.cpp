#include "models/text/tally.hpp"

#include <absl/hash/hash.h>

#include <cstring>
#include <limits>

#include "nn/error.hpp"

namespace models {
namespace {

constexpr std::size_t head_bytes = sizeof(std::uint64_t);

// Two overlapping loads that, with the size, identify a word of up to eight bytes.
std::uint64_t head_of(std::string_view word) {
  if (word.size() < 4) {
    if (word.empty()) return 0;
    const auto byte = [&](std::size_t i) { return static_cast<unsigned char>(word[i]); };
    return byte(0) | byte(word.size() / 2) << 8 | byte(word.size() - 1) << 16;
  }
  std::uint32_t front = 0;
  std::uint32_t back = 0;
  std::memcpy(&front, word.data(), 4);
  std::memcpy(&back, word.data() + word.size() - 4, 4);
  return std::uint64_t{front} << 32 | back;
}

}  // namespace

inline std::size_t Tally::place(std::string_view text) const {
  const std::uint64_t head = head_of(text);
  const bool is_short = text.size() <= head_bytes;
  for (std::size_t at = is_short ? absl::HashOf(head) : absl::HashOf(text);; ++at) {
    at &= slots_.size() - 1;
    const Slot& slot = slots_[at];
    if (slot.head == head && slot.size == text.size() && (is_short || word(slot.id) == text)) {
      return at;
    }
    if (slot.id < 0) return at;
  }
}

void Tally::insert(nn::Id id) {
  const std::string_view text = word(id);
  slots_[place(text)] = {head_of(text), static_cast<std::uint32_t>(text.size()), id};
}

nn::Id Tally::add(std::string_view word) {
  if (const nn::Id known = slots_[place(word)].id; known >= 0) return known;
  if (size() == std::numeric_limits<nn::Id>::max()) {
    throw nn::Error("the corpus has more than {} distinct tokens", nn::with_commas(size()));
  }
  const nn::Id id = size();
  letters_ += word;
  ends_.push_back(std::ssize(letters_));
  if (2 * size() > std::ssize(slots_)) {
    slots_.assign(2 * slots_.size(), {});
    for (nn::Id old = 0; old < id; ++old) insert(old);
  }
  insert(id);
  return id;
}

std::optional<nn::Id> Tally::find(std::string_view word) const {
  const nn::Id id = slots_[place(word)].id;
  return id < 0 ? std::nullopt : std::optional(id);
}

}  // namespace models
