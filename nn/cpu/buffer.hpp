// The memory behind a tensor.
#pragma once

#include <memory>

#include "nn/base/index.hpp"

namespace nn {

struct ReleaseFloats {
  std::size_t bytes = 0;
  void operator()(float* data) const;
};

using Buffer = std::unique_ptr<float[], ReleaseFloats>;

/// Room for `count` floats. Large blocks are aligned to, and backed by, huge pages.
Buffer allocate_floats(Index count, bool zeroed);

/// Freed large blocks are kept for the next step of a training, up to this much, until released.
constexpr std::size_t most_spare_bytes = 160 << 20;
void release_spare_floats();

}  // namespace nn
