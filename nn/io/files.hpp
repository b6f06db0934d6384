// Reading and writing whole files, with every failure reported.
#pragma once

#include <cstdio>
#include <filesystem>
#include <functional>
#include <span>
#include <string_view>

#include "nn/cpu/buffer.hpp"

namespace nn {

using Path = std::filesystem::path;

/// The memory of some numbers, as bytes.
template <class T>
std::string_view bytes_of(std::span<T> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

/// Takes some bytes after the last.
using ByteSink = std::function<void(std::string_view)>;

/// A file that appears whole or not at all. It is written under a private name beside its path,
/// and removed unless `commit` is reached. A device, a pipe or /dev/stdout is written directly.
class OutputFile {
 public:
  explicit OutputFile(Path path);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  void write(std::string_view bytes);

  /// Starts the bytes on their way to the disk. Flush a set of files, and closing them waits once.
  void flush();

  /// Puts every byte on the disk. Close a set of files before committing any of them.
  void close();

  /// Closes the file and gives it its name.
  void commit();

  /// Where the bytes are until `commit`.
  const Path& unfinished_path() const { return unfinished_; }

  /// Whether this is the private name of an OutputFile, as a killed process leaves behind.
  static bool is_unfinished(const Path& path);

 private:
  void check(bool succeeded) const;

  Path path_;
  Path unfinished_;
  std::FILE* file_ = nullptr;
  unsigned permissions_ = 0;  // Those of the file that it replaces, if there is one.
};

/// Writes and commits an OutputFile.
void write_file(const Path& path, std::string_view bytes);

/// The open descriptor that a name such as /dev/stdout stands for, or -1.
int descriptor_of(Path path);

/// A private file in $TMPDIR that has no name there, and so never outlives the process.
class TemporaryFile {
 public:
  /// `contents` is what errors call them.
  explicit TemporaryFile(std::string contents);

  /// Threads may read at the same time.
  void read(std::int64_t offset, std::span<char> bytes) const;
  void write(std::int64_t offset, std::string_view bytes);
  void truncate(std::int64_t size);

  /// A name by which this process can open it.
  Path path() const;

 private:
  void check(bool succeeded) const;

  std::string contents_;
  std::shared_ptr<std::FILE> file_;
};

/// A copy in memory of a regular file's bytes, as they were at one moment.
class FileCopy {
 public:
  explicit FileCopy(const Path& path);
  std::string_view bytes() const { return {reinterpret_cast<const char*>(data_.get()), size_}; }

 private:
  Buffer data_;
  std::size_t size_ = 0;
};

/// A regular file's bytes, mapped into memory for reading. They change if someone writes to the
/// file, so this is for files that nobody will.
class MappedFile {
 public:
  explicit MappedFile(const Path& path);
  std::string_view bytes() const { return {data_.get(), size_}; }

 private:
  std::shared_ptr<char> data_;
  std::size_t size_ = 0;
};

/// A fast 64-bit hash that detects damage. Chain calls through `seed`. docs/formats.md defines it.
std::uint64_t checksum(std::string_view bytes, std::uint64_t seed = 0);

}  // namespace nn
