// Token ids on disk, so that memory stays flat and a pipe can serve many epochs.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "nn/io/files.hpp"

namespace models {

/// A list of ids: in memory while it is short, and then in a temporary file.
class Spool {
 public:
  void push(nn::Id id) {
    unwritten_.push_back(id);
    if (std::ssize(unwritten_) == block) flush();
  }

  /// Writes out what was pushed. The members below see only that.
  void flush();

  Spool copy() const;

  nn::Index size() const { return size_; }

  /// Threads may read at the same time.
  void read(nn::Index first, std::span<nn::Id> out) const;

  /// Visits a copy of all ids, a block of even length at a time.
  void for_each(const std::function<void(std::vector<nn::Id>&)>& visit) const;

  /// Replaces each block by what `edit` leaves of it, in place. It must not outgrow what was read.
  void rewrite(const std::function<void(std::vector<nn::Id>&)>& edit);

 private:
  static constexpr nn::Index block = 1 << 14;

  void write(nn::Index first, std::span<const nn::Id> ids);

  std::optional<nn::TemporaryFile> file_;
  std::vector<nn::Id> in_memory_;
  std::vector<nn::Id> unwritten_;
  nn::Index size_ = 0;
};

}  // namespace models
