// The layers under a ByteReader: a file, and whatever unpacks it.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "nn/io/files.hpp"

namespace models {

/// Bytes in blocks, of which only the last is short.
class Stream {
 public:
  explicit Stream(std::string stream_name) : name(std::move(stream_name)) {}
  virtual ~Stream() = default;
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;

  /// The next block, which is empty at the end. `read` also moves past it.
  std::string_view peek();
  std::string_view read();

  /// The file that holds exactly these bytes, if there is one.
  virtual nn::Path regular_file() const { return {}; }

  /// Throws "cannot read NAME: cause".
  [[noreturn]] void fail(std::string_view cause) const;

  const std::string name;

 protected:
  /// Writes at least one byte, or none at the end, and returns how many.
  virtual std::size_t produce(std::span<char> room) = 0;

 private:
  std::vector<char> block_ = std::vector<char>(1 << 16);
  std::size_t size_ = 0;
  bool ended_ = false;
};

/// A file, a pipe, or "-" for standard input.
std::unique_ptr<Stream> open_stream(const nn::Path& path);

/// If `stream` is gzip, bzip2, xz or zstd, replaces it by its contents and returns true.
bool decompress(std::unique_ptr<Stream>& stream);

/// The files in a tar or a zip.
class Archive {
 public:
  virtual ~Archive() = default;

  /// The next file that is not hidden, or null. It is valid until the next call.
  virtual std::unique_ptr<Stream> next() = 0;
};

/// Takes over `stream` if it is an archive, and else returns null.
std::unique_ptr<Archive> open_archive(std::unique_ptr<Stream>& stream);

}  // namespace models
