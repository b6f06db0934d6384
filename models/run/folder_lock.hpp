// One run at a time in a folder.
#pragma once

#include "nn/io/files.hpp"

namespace models {

/// Locks a file, because a lock on the folder itself does not reach other NFS clients.
class FolderLock {
 public:
  /// Throws if another run has the lock.
  explicit FolderLock(const nn::Path& folder);
  ~FolderLock();
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;

  /// False on a file system that has no locks.
  bool is_held() const { return is_held_; }

 private:
  nn::Path path_;
  int descriptor_ = -1;
  bool is_held_ = false;
};

}  // namespace models
