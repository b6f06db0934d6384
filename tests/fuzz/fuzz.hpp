// What the fuzz targets share.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>

#include "nn/base/error.hpp"
#include "nn/io/files.hpp"

namespace fuzz {

inline void require(bool holds) {
  if (!holds) std::abort();
}

/// Calls `read` with the path of a file in memory that holds the input. It may refuse the file
/// with an nn::Error; any other exception is a finding.
template <class Read>
int read_as_file(const std::uint8_t* data, std::size_t size, const Read& read) {
  static const int file = memfd_create("fuzz", 0);
  require(ftruncate(file, 0) == 0 && pwrite(file, data, size, 0) == static_cast<ssize_t>(size));
  try {
    read(nn::Path(fmt::format("/proc/self/fd/{}", file)));
  } catch (const nn::Error& error) {
    require(*error.what() != '\0');
  }
  return 0;
}

}  // namespace fuzz
