// Every distinct token of a scan, numbered as it first appears.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "nn/index.hpp"

namespace models {

/// A hash table made for the scan, which spends most of its time here. A slot holds the first
/// bytes of its word, so that finding a short word touches no other memory.
class Tally {
 public:
  /// The word's number, which is new if the word is.
  nn::Id add(std::string_view word);
  std::optional<nn::Id> find(std::string_view word) const;

  nn::Index size() const { return std::ssize(ends_) - 1; }

  /// Valid until the next `add`.
  std::string_view word(nn::Id id) const {
    return {letters_.data() + ends_[id], letters_.data() + ends_[id + 1]};
  }

 private:
  struct Slot {
    std::uint64_t head = 0;
    std::uint32_t size = 0;
    nn::Id id = -1;
  };

  std::size_t place(std::string_view word) const;
  void insert(nn::Id id);

  std::vector<Slot> slots_ = std::vector<Slot>(256);
  std::string letters_;
  std::vector<nn::Index> ends_{0};
};

}  // namespace models
