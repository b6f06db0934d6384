// Files as they arrive: compressed or not, in any encoding, with any line ends.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "nn/base/error.hpp"
#include "nn/base/index.hpp"
#include "nn/io/files.hpp"

namespace models {

/// In bytes: of a line of JSON, or a row of a table, which must be in memory whole.
constexpr std::size_t longest_record = 256 << 20;

/// Streams the bytes of a file, a pipe or "-" (standard input), unpacking gzip, bzip2, xz, zstd,
/// zip and tar, also inside each other. By the end, every byte has been read or has caused an
/// error.
class ByteReader {
 public:
  explicit ByteReader(const nn::Path& path);
  ~ByteReader();

  /// The next block, valid until the next call. Only the last is short, and then they are empty.
  std::string_view read();

  /// Moves to the next file of a zip or tar archive, if there is one. Hidden files do not count.
  bool next_file();

  bool is_in_archive() const;

  /// What messages call the present file: "a.txt", "standard input" or "books.zip/a.txt".
  const std::string& name() const;

  /// Of all that `read` has given.
  std::uint64_t checksum() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// `name` without the suffixes of compression, such as .gz.
nn::Path unpacked_name(nn::Path name);

/// Whether this is a README, a licence or the like, which comes with data and is not part of it.
bool is_documentation(const nn::Path& name);

/// Thrown for a picture, a PDF and the like.
struct NotText : nn::Error {
  using Error::Error;
};

/// How a corpus is decoded. Errors suggest the settings for these.
struct Decoding {
  std::string encoding;
  bool replaces_invalid;
};

/// Streams a ByteReader's present file as valid UTF-8 with LF line ends. A byte-order mark decides
/// the encoding and is dropped. Invalid bytes are an error with their line, and so is a file that
/// is no text at all.
class TextReader {
 public:
  explicit TextReader(ByteReader& bytes, const std::optional<Decoding>& chosen = {});
  ~TextReader();

  /// The next block of whole characters, valid until the next call; empty at the end.
  std::string_view read();

  /// The same without moving on.
  std::string_view peek();

  /// Sets `line` to the next line, without its end, up to `longest_record`. Do not mix with `read`.
  bool read_line(std::string& line);

  /// Drops this many characters.
  void skip(nn::Index characters);

  nn::Index replaced_bytes() const;

  const std::string& name() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// A small file, such as a config, through a TextReader. More than `most_bytes` is an error.
std::string read_text(const nn::Path& path, nn::Index most_bytes);

}  // namespace models
