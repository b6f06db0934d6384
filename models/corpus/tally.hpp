// Every distinct token of a scan, with a number.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "nn/base/index.hpp"

namespace models {

/// A hash table made for the scan, which would otherwise spend most of its time waiting for memory:
/// a slot holds a short word whole, and the slots of many words are fetched at once.
class Tally {
 public:
  /// The word's number, which is the next free one if the word is new.
  nn::Id add(std::string_view word);
  std::optional<nn::Id> find(std::string_view word) const;

  /// A faster `add`, in two steps: `add_queued` gives the numbers of the words queued before it.
  void queue(std::string_view word);
  nn::Index queued() const { return std::ssize(queue_); }
  void add_queued(std::vector<nn::Id>& ids);

  nn::Index size() const { return std::ssize(ends_) - 1; }

  /// Valid until the next word is added.
  std::string_view word(nn::Id id) const {
    return {letters_.data() + ends_[id], letters_.data() + ends_[id + 1]};
  }

 private:
  // A word padded with zeros, or a long word's hash; then its size, up to 16, in the last byte.
  using Key = std::array<char, 16>;

  struct Slot {
    Key key{};
    nn::Id id = -1;
  };

  static void set_key(Key& key, std::string_view word);
  std::size_t home(const Key& key) const;
  std::size_t place(const Key& key, std::string_view text) const;
  nn::Id add(const Key& key, std::string_view word);
  nn::Id insert(const Key& key, std::string_view text);

  std::vector<Slot> slots_ = std::vector<Slot>(256);
  std::vector<Slot> queue_;     // In place of an id, these have their word's size.
  std::string queued_letters_;  // Of the long ones.
  std::string letters_;
  std::vector<nn::Index> ends_{0};
};

}  // namespace models
