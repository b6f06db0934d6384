// Token ids on disk, so that memory stays flat and a pipe can serve many epochs.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "nn/io/files.hpp"

namespace models {

/// A list of ids in a temporary file.
class Spool {
 public:
  void push(nn::Id id) {
    unwritten_.push_back(id);
    if (std::ssize(unwritten_) == block) flush();
  }

  /// Writes out what was pushed. The members below see only that.
  void flush();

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

  nn::TemporaryFile file_{"the corpus's tokens, at 4 bytes each,"};
  std::vector<nn::Id> unwritten_;
  nn::Index size_ = 0;
};

}  // namespace models
