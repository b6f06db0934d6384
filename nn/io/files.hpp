// Reading and writing whole files, with every failure reported.
#pragma once

#include <cstdio>
#include <filesystem>
#include <span>
#include <string_view>

namespace nn {

using Path = std::filesystem::path;

/// The memory of some numbers, as bytes.
template <class T>
std::string_view bytes_of(std::span<T> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

/// A file that appears whole or not at all. It is written under a private name beside its path,
/// and removed unless `commit` is reached. A device or pipe is written directly.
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

/// A regular file's bytes, mapped into memory for reading.
class MappedFile {
 public:
  explicit MappedFile(const Path& path);
  ~MappedFile();
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;

  std::string_view bytes() const { return {data_, size_}; }

 private:
  char* data_ = nullptr;
  std::size_t size_ = 0;
};

/// A fast 64-bit hash that detects damage. Chain calls through `seed`. docs/formats.md defines it.
std::uint64_t checksum(std::string_view bytes, std::uint64_t seed = 0);

}  // namespace nn
