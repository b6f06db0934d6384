// The folder that a run writes to. It holds one whole result or none, and others' files are safe.
#pragma once

#include <list>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "models/formats/result_files.hpp"
#include "nn/io/files.hpp"

namespace models {

/// One run at a time in a folder. It locks a file, because a lock on the folder itself does not
/// reach other NFS clients.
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

class OutputFolder {
 public:
  /// Makes and locks the folder, removes what a killed run left, and checks that it can be written.
  explicit OutputFolder(nn::Path path);

  /// Removes unfinished files, and the folder too if this made it and it is empty.
  ~OutputFolder();

  const nn::Path& path() const { return path_; }

  /// Throws if a result would replace a file that no run wrote, or one of the run's own `inputs`.
  /// Returns the manifest's lines for the files that are there.
  std::set<std::string> check_names(const std::vector<nn::Path>& inputs = {}) const;

  /// Throws if the disk has less room than this.
  void check_room(double bytes) const;

  /// Starts a file of the new result, under a private name.
  nn::OutputFile& add(const std::string& name);

  bool has_result() const;

  /// The next free place for an earlier result: earlier/1, earlier/2 and so on.
  nn::Path next_earlier() const;

  /// Replaces the earlier result with the added files. Add run.json last: it goes first and
  /// comes back last, so a folder that has it is whole. Returns their names. Unless `earlier` is
  /// empty, the earlier result is first kept there.
  std::vector<std::string> commit(const nn::Path& earlier);

  /// Removes the added files.
  void discard() { added_.clear(); }

 private:
  void open_and_lock();
  void keep_result(const nn::Path& place) const;
  void release();

  nn::Path path_;
  std::vector<nn::Path> made_;
  std::optional<FolderLock> lock_;
  std::set<std::string> ours_;  // The manifest's lines: a checksum and a name.
  std::list<std::pair<std::string, nn::OutputFile>> added_;
};

}  // namespace models
