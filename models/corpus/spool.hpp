// Token ids on disk, so that memory stays flat and a pipe can serve many epochs.
#pragma once

#include <cstdio>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "nn/base/index.hpp"

namespace models {

/// A list of ids in a private file in $TMPDIR that has no name, and so never outlives the process.
class Spool {
 public:
  Spool();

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

  struct Close {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  void write(nn::Index first, std::span<const nn::Id> ids);

  std::unique_ptr<std::FILE, Close> file_;
  std::vector<nn::Id> unwritten_;
  nn::Index size_ = 0;
};

}  // namespace models
