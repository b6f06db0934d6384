// The safetensors container, with Wordloom's format version and checksum in its metadata.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "nn/base/index.hpp"
#include "nn/base/lifetimes.hpp"
#include "nn/io/files.hpp"

namespace nn {

/// Named arrays and named strings. The arrays are views: their memory must outlive this, or be
/// given to `keep`.
struct Safetensors {
  struct Array {
    std::string dtype;  ///< "F32", "F64", "I64", "U8" and so on.
    std::vector<Index> shape;
    std::string_view bytes;
  };

  std::map<std::string, Array> arrays;
  std::map<std::string, std::string> metadata;
  std::vector<std::shared_ptr<const void>> keep;
  std::string source;  ///< The file's name, for errors.

  /// Reads a file, and checks its layout, its format version and its checksum. A file written by
  /// another program has neither of the last two, and opens without them.
  static Safetensors open(const Path& path);

  /// The same without a copy in memory, for a file that nobody will write to meanwhile.
  /// Unless it `checks_sum`, it reads only the header.
  static Safetensors map(const Path& path, bool checks_sum = true);

  /// The same for bytes in memory.
  static Safetensors parse(std::string_view bytes, std::string source, bool checks_sum = true);

  /// Writes the arrays and metadata, adding the format version and the checksum.
  void write(const ByteSink& sink) const;
  void write(OutputFile& file) const {
    write([&](std::string_view bytes) { file.write(bytes); });
  }

  /// Adds a view of float, double, Index or char values.
  template <class T>
  void add(const std::string& name, std::span<const T> values, std::vector<Index> shape) {
    arrays[name] = {dtype_of<T>(), std::move(shape), bytes_of(values)};
  }

  /// Adds a list of values, and keeps it alive.
  template <class T>
  void add(const std::string& name, std::vector<T> values) {
    const auto kept = std::make_shared<const std::vector<T>>(std::move(values));
    keep.push_back(kept);
    add<T>(name, *kept, {std::ssize(*kept)});
  }

  /// An array's values. It is an error if there is none of this name and type.
  template <class T>
  std::span<const T> values(const std::string& name) const& {
    const auto bytes = array(name, dtype_of<T>()).bytes;
    return {reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)};
  }

  template <class T>
  Kept<std::span<const T>> values(const std::string& name) const&& {
    return {values<T>(name), std::make_shared<const decltype(keep)>(keep)};
  }

  const Array& array(const std::string& name, const std::string& dtype) const&;

  /// A metadata string. It is an error if there is none.
  const std::string& text(const std::string& key) const&;
  std::string text(const std::string& key) const&& { return text(key); }
  void array(const std::string& name, const std::string& dtype) const&& = delete;

 private:
  template <class T>
  static std::string dtype_of() {
    if (sizeof(T) == 1) return "U8";
    return (std::is_floating_point_v<T> ? "F" : "I") + std::to_string(8 * sizeof(T));
  }
};

}  // namespace nn
