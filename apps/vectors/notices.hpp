// What `vectors` says on the side.
#pragma once

#include "models/vectors/load.hpp"

namespace cli {

/// Prints "vectors: message" on stderr.
void notice(std::string_view message);

/// Loads a file, with a notice of its repeated words.
models::VectorFile open_vectors(const std::string& path);

}  // namespace cli
