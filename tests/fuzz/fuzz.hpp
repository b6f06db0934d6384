// What the fuzz targets share.
#pragma once

#include <cstdint>
#include <cstdlib>

#include "nn/base/error.hpp"
#include "nn/io/files.hpp"

namespace fuzz {

inline void require(bool holds) {
  if (!holds) std::abort();
}

/// Calls `read` with the path of a file that holds the input. It may refuse the file
/// with an nn::Error; any other exception is a finding.
template <class Read>
int read_as_file(const std::uint8_t* data, std::size_t size, const Read& read) {
  static nn::TemporaryFile file("the input");
  file.truncate(0);
  file.write(0, nn::bytes_of(std::span(data, size)));
  try {
    read(file.path());
  } catch (const nn::Error& error) {
    require(*error.what() != '\0');
  }
  return 0;
}

}  // namespace fuzz
